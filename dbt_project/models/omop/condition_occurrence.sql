select
    person_id,
    event_date as condition_date,
    code_id as condition_code_id,
    is_inpatient,
    bool_or(is_primary) as is_primary
from ({{ diagnoses_of(ref('person')) }})
group by all
