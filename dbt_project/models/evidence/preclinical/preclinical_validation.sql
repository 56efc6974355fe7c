select
    run_id,
    baseline,
    scope,
    n_drugs,
    n_diseases,
    n_pairs,
    auc,
    n_ranked_diseases,
    auc_within_disease,
    k,
    precision,
    chance
from {{ source('estimates', 'preclinical_validation') }}
