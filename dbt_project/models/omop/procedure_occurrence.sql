select
    person_id,
    event_date as procedure_date,
    code_id as procedure_code_id,
    bool_or(is_inpatient) as is_inpatient
from ({{ procedures_of(ref('person')) }})
group by all
