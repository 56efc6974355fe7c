select distinct entries.criterion_id, entries.person_id, entries.entry_date
from {{ source('loader', 'cohort_entries') }} as entries
semi join {{ ref('person') }} as person on entries.person_id = person.person_id
