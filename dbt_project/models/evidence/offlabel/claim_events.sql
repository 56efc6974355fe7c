select diagnoses.person_id, diagnoses.condition_date as event_date, codes.code
from {{ ref('condition_occurrence') }} as diagnoses
inner join {{ ref('claim_codes') }} as codes
    on diagnoses.condition_code_id = codes.condition_code_id
union all
select fills.person_id, fills.fill_date as event_date, codes.code
from {{ ref('drug_exposure') }} as fills
inner join {{ ref('claim_codes') }} as codes on fills.ingredient_id = codes.ingredient_id
