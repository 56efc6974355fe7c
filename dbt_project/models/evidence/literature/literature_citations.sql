select
    run_id,
    disease_id,
    drug_id,
    relation,
    position,
    doc_id,
    pmid,
    title,
    year
from {{ source('literature_estimates', 'literature_citations') }}
