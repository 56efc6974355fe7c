-- The first branch names the columns.
-- noqa: disable=AL03
select
    'diagnosis' as domain,
    condition_code_id as code_id,
    person_id,
    condition_date as event_date,
    is_inpatient
from {{ ref('condition_occurrence') }}
union all
select 'procedure', procedure_code_id, person_id, procedure_date, is_inpatient
from {{ ref('procedure_occurrence') }}
union all
select 'observation', concept_id, person_id, observation_date, is_inpatient
from {{ ref('observation') }}
union all
select 'stay', 0, person_id, start_date, true from {{ ref('inpatient_stay') }}
union all
select 'drug', codes.code_id, fills.person_id, fills.fill_date, false
from {{ ref('drug_exposure') }} as fills
inner join {{ ref('event_codes') }} as codes
    on fills.ingredient_id = codes.code and fills.is_systemic = codes.is_systemic
union all
select 'death', 0, person_id, death_date, false from {{ ref('death') }}
where is_counted
