with turns as (
    select
        record,
        row_number() over (partition by profile order by hash(record), record) as turn
    from {{ ref('profile_abstracts') }}
    where not is_subtype
),

-- Profiles take turns to add an abstract, so a rare disease keeps all of its own.
queue as (
    select
        record,
        row_number() over (order by min(turn), hash(record), record) as place
    from turns
    group by record
)

select
    queue.record,
    (row_number() over (order by queue.record) - 1)::integer as abstract
from queue
cross join {{ source('literature', 'settings') }} as settings
where queue.place <= settings.max_modelled_abstracts
