select
    run_id,
    level,
    drug_id,
    drug_name,
    ingredient_id,
    ingredient_name
from {{ source('estimates', 'drug_members') }}
