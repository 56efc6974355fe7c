with flagged as (
    select
        *,
        {{ is_small('n_users') }} as hides_n_users,
        {{ is_small('n_comparators') }} as hides_n_comparators,
        {{ has_small_events('users') }} as hides_events_users,
        {{ has_small_events('comparators') }} as hides_events_comparators
    from {{ with_run(source('estimates', 'effect_estimates')) }}
)

select
    {{ trial_key() }},
    protocol,
    estimand,
    is_primary,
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
        'e_value', 'e_value_ci'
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
    status_detail
from flagged
