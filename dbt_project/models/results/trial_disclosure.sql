select
    {{ trial_key() }},
    min_cell_count,
    n_users as trial_n_users,
    n_comparators as trial_n_comparators,
    events_users as trial_events_users,
    events_comparators as trial_events_comparators,
    {{ is_small('n_users', 'n_comparators') }} as trial_has_small_arm,
    {{ has_small_events('users') }} as trial_hides_events_users,
    {{ has_small_events('comparators') }} as trial_hides_events_comparators,
    trial_hides_events_users or trial_hides_events_comparators as trial_hides_risks
from {{ with_run(stored('effect_estimates')) }}
