select
    domain,
    code_id,
    person_id,
    event_date,
    bool_or(is_inpatient) as is_inpatient,
    bool_or(is_primary) as is_primary,
    value
from ({{ events_of(ref('person')) }})
-- Only a diagnosis counts once in each setting.
group by domain, code_id, person_id, event_date, value, domain = 'diagnosis' and is_inpatient
