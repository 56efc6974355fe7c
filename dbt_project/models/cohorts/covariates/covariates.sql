{{ config(materialized='view') }}

-- Only the last result of a test counts, not each level that it ever had.
with levels as (
    select definitions.covariate_id
    from {{ ref('covariate_definitions') }} as definitions
    semi join {{ ref('result_levels') }} as levels on definitions.code = levels.code
),

latest_events as (
    select
        index_dates.index_id,
        index_dates.person_id,
        index_dates.exposure_id,
        events.covariate_id,
        min(index_dates.index_date - events.event_date)::integer as days_since
    from {{ ref('covariate_records') }} as events
    inner join {{ ref('index_dates') }} as index_dates
        on events.person_id = index_dates.person_id and events.event_date <= index_dates.index_date
    anti join levels on events.covariate_id = levels.covariate_id
    group by all
    union all
    select
        index_dates.index_id,
        index_dates.person_id,
        index_dates.exposure_id,
        results.covariate_id,
        (index_dates.index_date - results.event_date)::integer as days_since
    from {{ ref('last_results') }} as results
    inner join {{ ref('index_dates') }} as index_dates
        on results.person_id = index_dates.person_id and results.index_date = index_dates.index_date
)

select
    latest_events.index_id,
    latest_events.person_id,
    latest_events.covariate_id,
    latest_events.days_since
from latest_events
anti join {{ ref('exposure_ingredients') }} as own
    on latest_events.exposure_id = own.exposure_id and latest_events.covariate_id = own.covariate_id
