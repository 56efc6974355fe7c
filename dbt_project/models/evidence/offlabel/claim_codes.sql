select row_number() over (order by condition_code_id, ingredient_id)::uinteger as code, *
from (
    select distinct condition_code_id from {{ ref('condition_occurrence') }}
    union all by name
    select distinct ingredient_id from {{ ref('drug_exposure') }}
)
