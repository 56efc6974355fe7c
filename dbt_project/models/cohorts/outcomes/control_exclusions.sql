select exposures.exposure_id, terms.code_set_id as outcome_id
from {{ ref('drug_term_matches') }} as terms
inner join {{ ref('exposures') }} as exposures
    on list_contains(exposures.ingredient_keys, terms.ingredient_key)
where terms.setting = 'negative_controls.except_drugs'
union
select exposures.exposure_id, controls.code_set_id as outcome_id
from {{ ref('overlapping_controls') }} as controls
cross join {{ ref('exposures') }} as exposures
