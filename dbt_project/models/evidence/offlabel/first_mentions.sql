select
    person_id,
    is_drug,
    item_id,
    min(event_date) as first_date
from {{ source('offlabel', 'events') }}
group by person_id, is_drug, item_id
