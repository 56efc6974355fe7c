select
    person_id,
    event_date as observation_date,
    code_id as concept_id,
    bool_or(is_inpatient) as is_inpatient
from ({{ observations_of(ref('person')) }})
group by all
