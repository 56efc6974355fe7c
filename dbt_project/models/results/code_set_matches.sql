-- The people with the disease are a step of the attrition, and stay hidden when that step is.
with hidden_steps as (
    select run_id, unit, step, n_remaining from {{ stored('attrition') }}
    except
    select run_id, unit, step, n_remaining from {{ ref('attrition') }}
),

flagged as (
    select
        *,
        (run_id, n_people) in (select (steps.run_id, steps.n_remaining) from hidden_steps as steps)
            as is_hidden_step
    from {{ with_run(stored('code_set_matches')) }}
)

select
    run_id,
    role,
    name,
    problem,
    {{ withheld('is_hidden_step or ' ~ is_small('n_people'), 'n_people') }}
from flagged
