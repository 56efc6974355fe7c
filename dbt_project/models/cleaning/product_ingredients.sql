select
    products.ndc,
    products.concept_id,
    products.first_date,
    products.last_date,
    products.product_id,
    usual.code_id as usual_code_id,
    local.code_id as local_code_id
from {{ ref('drug_code') }} as products
left join {{ ref('ingredients_taken') }} as usual
    on products.ingredient_id = usual.ingredient_id and products.is_systemic = usual.is_systemic
left join {{ ref('ingredients_taken') }} as local
    on products.ingredient_id = local.ingredient_id and not local.is_systemic
