with observed as (
    select person_id, max(end_date) as observed_until, max(max(end_date)) over () as end_of_data
    from {{ ref('observation_period') }}
    group by person_id
)

select
    person.person_id,
    person.death_date,
    observed.observed_until,
    -- After the data end, only those who died would be followed.
    person.death_date
    <= least(observed.observed_until + settings.death_grace_days, observed.end_of_data)
        as is_counted
from {{ ref('person') }} as person
inner join observed on person.person_id = observed.person_id
cross join {{ source('source_settings', 'source_settings') }} as settings
where person.death_date is not null
