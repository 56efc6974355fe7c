select
    run_id,
    drug_id,
    drug_name,
    drug_key,
    x,
    y,
    atc_level_1,
    n_abstracts
from {{ source('estimates', 'drug_map') }}
