select
    'diagnosis' as domain,
    condition_code_id as code_id,
    person_id,
    condition_date as event_date,
    is_inpatient,
    is_primary
from {{ ref('condition_occurrence') }}
union all by name
select
    'procedure' as domain,
    procedure_code_id as code_id,
    person_id,
    procedure_date as event_date,
    is_inpatient
from {{ ref('procedure_occurrence') }}
union all by name
select
    'observation' as domain,
    concept_id as code_id,
    person_id,
    observation_date as event_date,
    is_inpatient
from {{ ref('observation') }}
union all by name
select
    'measurement' as domain,
    measurement_code_id as code_id,
    person_id,
    measurement_date as event_date,
    value
from {{ ref('measurement') }}
union all by name
select 'stay' as domain, 0 as code_id, person_id, start_date as event_date
from {{ ref('inpatient_stay') }}
union all by name
select 'drug' as domain, codes.code_id, fills.person_id, fills.fill_date as event_date
from {{ ref('drug_exposure') }} as fills
inner join {{ ref('event_codes') }} as codes
    on fills.ingredient_id = codes.code and fills.is_systemic = codes.is_systemic
union all by name
select 'death' as domain, 0 as code_id, person_id, death_date as event_date
from {{ ref('death') }}
where is_counted
union all by name
select 'cohort' as domain, criterion_id as code_id, person_id, entry_date as event_date
from {{ ref('cohort_entry') }}
