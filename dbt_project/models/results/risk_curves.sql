{% set curve = trial_key() ~ ', arm' %}

with points as (
    select
        *,
        if(arm = 'users', trial_n_users, trial_n_comparators) as arm_size,
        if(arm = 'users', trial_events_users, trial_events_comparators) as arm_events,
        arm_size - n_at_risk - n_events as n_censored
    from {{ with_trial(stored('risk_curves')) }}
),

-- The linter cannot parse the lambda of two parameters in is_safe_step.
-- noqa: disable=PRS
flagged as (
    select
        *,
        trial_hides_risks
        or not {{ is_safe_step('n_events', 0, 'arm_events', curve, 'day') }} as hides_events,
        not {{ is_safe_step('n_censored', 0, 'arm_size - arm_events', curve, 'day') }}
            as hides_censored
    from points
)

select
    {{ trial_key() }},
    arm,
    day,
    {{ withheld('hides_events or hides_censored or ' ~ is_small('n_at_risk'), 'n_at_risk') }},
    {{ withheld('hides_events', 'n_events', 'risk', 'ci_lower', 'ci_upper') }}
from flagged
