with index_days as (
    select distinct person_id, index_date from {{ ref('index_dates') }}
),

latest as (
    select
        index_days.person_id,
        index_days.index_date,
        results.code_id,
        max(results.event_date) as event_date,
        max({ 'day': results.event_date, 'value': results.value }).value as value
    from {{ ref('cohort_events') }} as results
    semi join {{ ref('result_levels') }} as levels on results.code_id = levels.code_id
    inner join index_days
        on results.person_id = index_days.person_id and results.event_date <= index_days.index_date
    where results.domain = 'measurement'
    group by all
)

select latest.person_id, latest.index_date, latest.event_date, definitions.covariate_id
from latest
inner join {{ ref('result_levels') }} as levels
    on latest.code_id = levels.code_id and latest.value >= levels.lowest_value
inner join {{ ref('covariate_definitions') }} as definitions
    on levels.code = definitions.code and levels.domain = definitions.domain
order by latest.person_id
