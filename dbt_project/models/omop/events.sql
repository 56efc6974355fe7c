select
    domain,
    code_id,
    person_id,
    event_date,
    bool_or(is_inpatient) as is_inpatient,
    bool_or(is_primary) as is_primary,
    value
from ({{ events_of(ref('person')) }}) as records
-- Only a diagnosis counts once in each setting.
group by domain, code_id, person_id, event_date, value, domain = 'diagnosis' and records.is_inpatient
