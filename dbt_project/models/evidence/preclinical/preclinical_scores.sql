select
    run_id,
    disease,
    baseline,
    drug_id,
    drug_name,
    score,
    rank,
    is_known,
    nearest_treatment,
    nearest_similarity,
    nearest_basis
from {{ source('estimates', 'preclinical_scores') }}
