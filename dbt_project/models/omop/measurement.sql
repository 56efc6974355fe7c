select distinct person_id, event_date as measurement_date, code_id as measurement_code_id, value
from ({{ measurements_of(ref('person')) }})
