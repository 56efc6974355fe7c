with steps as (
    select
        *,
        unit in ('people', 'index_dates') as counts_people,
        arg_min(n_remaining, step) over funnel as n_first,
        arg_max(n_remaining, step) over funnel as n_last
    from {{ with_run(stored('attrition')) }}
    window funnel as (partition by run_id, unit)
),

-- A rule that loses a few people is merged with the next, whose loss is then hidden as well.
-- noqa: disable=PRS
flagged as (
    select
        *,
        counts_people and (
            {{ is_small('n_remaining') }}
            or not {{ is_safe_step('n_remaining', 'n_first', 'n_last', 'run_id, unit', 'step') }}
        ) as hides_remaining
    from steps
),

with_losses_flagged as (
    select
        *,
        n_lost <> 0 and (
            hides_remaining
            or lag(hides_remaining, 1, false) over (partition by run_id, unit order by step)
            or (counts_people and {{ is_small('n_lost') }})
        ) as hides_lost
    from flagged
)

select
    run_id,
    unit,
    step,
    rule,
    {{ withheld('hides_remaining', 'n_remaining') }},
    {{ withheld('hides_lost', 'n_lost') }}
from with_losses_flagged
