select 'class' as level, ingredients.class_code as drug_id, ingredients.ingredient_key
from {{ ref('classified_ingredients') }} as ingredients
cross join {{ source('study', 'cohort_settings') }} as settings
where settings.tries_classes and ingredients.class_code is not null
union
select 'group' as level, group_name as drug_id, ingredient_key
from {{ ref('drug_term_matches') }}
where group_name is not null
