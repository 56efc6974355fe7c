select
    {{ trial_key() }},
    curve,
    false_positive_rate,
    -- Rounded, since a share times its arm is a count.
    case when not trial_has_small_arm then round(true_positive_rate, 2) end as true_positive_rate
from {{ with_trial(stored('roc_curves')) }}
