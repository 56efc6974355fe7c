select
    run_id,
    disease_id,
    drug_id,
    position,
    concept_id,
    concept_name,
    weight
from {{ source('estimates', 'literature_shared_concepts') }}
