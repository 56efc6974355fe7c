with members as (
    select exposure_id, unnest(ingredient_keys) as ingredient_key
    from {{ ref('exposures') }}
)

select
    members.exposure_id,
    ingredients.ingredient_id,
    ingredients.ingredient_name,
    ingredients.class_code,
    definitions.covariate_id
from members
inner join {{ ref('classified_ingredients') }} as ingredients
    on members.ingredient_key = ingredients.ingredient_key
inner join {{ ref('covariate_definitions') }} as definitions
    on ingredients.ingredient_id = definitions.code and definitions.domain = 'ingredient'
order by members.exposure_id, definitions.covariate_id
