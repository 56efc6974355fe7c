-- noqa: disable=structure.using
select
    {{ trial_key() }},
    exact.n_users as trial_n_users,
    exact.n_comparators as trial_n_comparators,
    published.n_users is null or published.n_comparators is null as hides_trial_arms,
    published.events_users is null or published.events_comparators is null as hides_trial_events
from {{ stored('effect_estimates') }} as exact
inner join {{ ref('arm_counts') }} as published using ({{ trial_key() }})
