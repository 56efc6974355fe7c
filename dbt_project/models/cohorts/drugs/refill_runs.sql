-- Fills are most of the rows, so they are sorted once and compared only with their neighbours. An
-- empty `over ()` keeps the order of its input, at half the cost of a partitioned window.
with fills as (
    select
        fills.person_id,
        fills.code_id,
        fills.event_date as fill_date,
        fills.days_supply + settings.gap_days as days_in_use
    from {{ ref('cohort_fills') }} as fills
    cross join {{ source('study', 'cohort_settings') }} as settings
    order by all
),

compared as (
    select
        person_id,
        code_id,
        fill_date,
        fill_date + days_in_use as stop_date,
        lag(fill_date + days_in_use) over () as previous_stop_date,
        coalesce(person_id = lag(person_id) over () and code_id = lag(code_id) over (), false)
            as is_refill,
        is_refill and fill_date = lag(fill_date) over () as is_duplicate,
        is_refill
        and not is_duplicate
        and fill_date < previous_stop_date
        and previous_stop_date <= stop_date as continues_run
    from fills
),

run_ends as (
    select *, lead(continues_run, 1, false) over () as is_continued
    from compared
    qualify not (continues_run and is_continued)
)

select
    person_id,
    code_id,
    fill_date as start_date,
    if(is_continued, lead(stop_date) over (), stop_date) as stop_date,
    if(is_continued, lead(fill_date) over (), fill_date) as last_fill_date,
    is_duplicate
from run_ends
qualify not continues_run
