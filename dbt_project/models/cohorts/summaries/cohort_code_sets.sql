select distinct
    code_sets.role,
    code_sets.name,
    coalesce('icd' || items.icd_version, 'omop') as system,
    coalesce(items.first_code, items.concept_id::varchar) as first_code,
    coalesce(items.last_code, items.concept_id::varchar) as last_code,
    items.includes_descendants,
    items.is_excluded
from {{ source('study', 'code_sets') }} as code_sets
inner join {{ source('study', 'code_set_items') }} as items
    on code_sets.code_set_id = items.code_set_id
