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
from {{ source('estimates', 'literature_citations') }}
