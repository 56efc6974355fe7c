with judged as (
    select
        trials.*,
        verdicts.verdict,
        verdicts.verdict_reason,
        verdicts.is_candidate,
        runs.database,
        runs.disease,
        runs.follow_up_days
    from {{ source('estimates', 'effect_estimates') }} as trials
    inner join {{ ref('verdicts') }} as verdicts using ({{ trial_key() }})
    inner join {{ source('estimates', 'runs') }} as runs using (run_id)
),

flagged as (
    select
        *,
        {{ is_small('n_users') }} as hides_n_users,
        {{ is_small('n_comparators') }} as hides_n_comparators,
        {{ has_small_events('users') }} as hides_events_users,
        {{ has_small_events('comparators') }} as hides_events_comparators
    from {{ with_run(stored('effect_estimates', 'judged')) }}
)

select
    {{ trial_key() }},
    database,
    disease,
    follow_up_days,
    protocol,
    estimand,
    is_primary,
    verdict,
    verdict_reason,
    direction,
    status,
    {{ published_effect() }},
    {{ withheld(gives_events_away(), 'q_value', 'calibrated_p_value') }},
    -- A ratio beside the difference gives both risks, and so the events.
    {{ withheld(
        'hides_events_users or hides_events_comparators',
        'crude_risk_difference', 'iptw_risk_difference',
        'hazard_ratio', 'hr_ci_lower', 'hr_ci_upper',
        'risk_ratio', 'rr_ci_lower', 'rr_ci_upper',
        'calibrated_risk_ratio', 'calibrated_ci_lower', 'calibrated_ci_upper',
        'e_value', 'e_value_ci', 'shrunk_risk_ratio',
        'adjusted_risk_difference', 'adjusted_ci_lower', 'adjusted_ci_upper'
    ) }},
    n_covariates,
    n_unbalanced_before,
    n_unbalanced_after,
    is_candidate,
    is_calibrated,
    has_unequal_loss,
    challenge,
    class_challenge,
    lag_challenge,
    calibration,
    pool_audit,
    time_course,
    mortality,
    failed_analyses,
    status_detail
from flagged
