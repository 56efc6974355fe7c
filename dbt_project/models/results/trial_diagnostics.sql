select
    {{ trial_key() }},
    -- Rounded, since a share times its arm is a count.
    case when not trial_has_small_arm then round(equipoise, 2) end as equipoise,
    {{ withheld(
        'trial_has_small_arm',
        'effective_users', 'effective_comparators',
        'max_weight_share_users', 'max_weight_share_comparators',
        'max_abs_smd', 'auc', 'weighted_auc', 'expected_auc'
    ) }},
    -- It follows from the events of both arms together.
    {{ withheld('trial_hides_risks', 'minimum_detectable_risk_difference') }},
    null_mean,
    null_sd,
    expected_absolute_systematic_error,
    n_negative_controls,
    {{ withheld(
        is_small('n_eligible_comparators', 'trial_n_comparators'), 'n_eligible_comparators'
    ) }}
from {{ with_trial(stored('trial_diagnostics')) }}
