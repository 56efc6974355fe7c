select
    code_sets.role,
    code_sets.name,
    coalesce('icd' || items.icd_version, lower(items.vocabulary), 'omop') as system,
    coalesce(items.first_code, items.concept_id::varchar) as first_code,
    coalesce(items.last_code, items.concept_id::varchar) as last_code,
    items.includes_descendants,
    items.is_excluded
from {{ source('study', 'code_sets') }} as code_sets
inner join {{ source('study', 'code_set_items') }} as items
    on code_sets.code_set_id = items.code_set_id
union
select
    code_sets.role,
    code_sets.name,
    'ingredient' as system,
    ingredients.ingredient_name as first_code,
    ingredients.ingredient_name as last_code,
    false as includes_descendants,
    false as is_excluded
from {{ ref('drug_term_matches') }} as terms
inner join {{ ref('classified_ingredients') }} as ingredients
    on terms.ingredient_key = ingredients.ingredient_key
inner join {{ source('study', 'criteria') }} as criteria
    on terms.criterion_id = criteria.criterion_id
inner join {{ source('study', 'code_sets') }} as code_sets
    on criteria.code_set_id = code_sets.code_set_id
union
select
    code_sets.role,
    code_sets.name,
    if(criteria.atlas is null, 'cohort', 'atlas') as system,
    concat_ws(
        ' ',
        parse_filename(criteria.atlas),
        parse_filename(json_extract_string(criteria.cohort_table, 'file')),
        json_extract_string(criteria.cohort_table, 'table'),
        json_extract_string(criteria.cohort_table, 'id')
    ) as first_code,
    first_code as last_code,
    false as includes_descendants,
    false as is_excluded
from {{ source('study', 'criteria') }} as criteria
inner join {{ source('study', 'code_sets') }} as code_sets
    on criteria.code_set_id = code_sets.code_set_id
where coalesce(criteria.atlas, criteria.cohort_table) is not null
