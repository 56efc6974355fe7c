{{ config(meta={'by_person': True}) }}

with definitions as (
    select * from {{ ref('covariate_definitions') }}
),

last_index_dates as (
    select person_id, max(index_date) as index_date
    from {{ ref('index_dates') }}
    group by all
),

-- Codes are looked up once each here, not once per claim.
grouped_codes as materialized (
    select distinct codes.domain, codes.code_id, definitions.covariate_id
    from {{ ref('event_codes') }} as codes
    inner join definitions
        on
            codes.group_id = definitions.code
            and if(codes.domain = 'drug', 'ingredient', codes.domain) = definitions.domain
),

custom_sets as materialized (
    select covariate_id, try_cast(replace(code, 'code_set:', '') as integer) as code_set_id
    from definitions
    where domain = 'custom'
),

grouped_events as not materialized (
    select events.domain, events.person_id, events.event_date, grouped_codes.covariate_id
    from {{ ref('events') }} as events
    inner join grouped_codes
        on events.domain = grouped_codes.domain and events.code_id = grouped_codes.code_id
),

-- A drug is alone in its group, so fills, which are most of the rows, cannot repeat.
events as (
    select distinct person_id, event_date, covariate_id from grouped_events
    where domain != 'drug'
    union all
    select person_id, event_date, covariate_id from grouped_events
    where domain = 'drug'
    union all
    select claims.person_id, claims.event_date, custom_sets.covariate_id
    from {{ ref('code_set_events') }} as claims
    inner join custom_sets on claims.code_set_id = custom_sets.code_set_id
)

select events.person_id, events.event_date, events.covariate_id
from events
inner join last_index_dates
    on
        events.person_id = last_index_dates.person_id
        and events.event_date <= last_index_dates.index_date
-- Sorted, so that a range of people is read without scanning the rest.
order by events.person_id, events.event_date, events.covariate_id
