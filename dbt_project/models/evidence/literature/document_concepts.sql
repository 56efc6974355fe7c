select
    record,
    concept_id,
    count(*)::integer as n_mentions
from {{ source('literature', 'mentions') }}
group by record, concept_id
