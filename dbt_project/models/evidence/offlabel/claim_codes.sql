select row_number() over (order by condition_code_id, ingredient_id)::uinteger as code, *
from (
    select distinct code_id as condition_code_id from ({{ diagnoses_of(ref('person')) }})
    union all by name
    select distinct ingredient_id from {{ ref('ingredients_taken') }}
)
