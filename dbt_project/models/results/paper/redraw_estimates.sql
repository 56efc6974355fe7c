select
    {{ trial_key() }},
    redraw,
    {{ withheld(
        'trial_hides_risks or ' ~ has_small_events('comparators'),
        'crude_risk_difference', 'risk_difference'
    ) }},
    n_covariates,
    n_unbalanced_before,
    n_unbalanced_after
from {{ with_trial(stored('redraw_estimates')) }}
