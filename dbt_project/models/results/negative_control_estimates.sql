with flagged as (
    select
        *,
        {% for arm in ['users', 'comparators'] %}
            {{ is_small('n_' ~ arm, 'abs(trial_n_' ~ arm ~ ' - n_' ~ arm ~ ')') }}
                as hides_n_{{ arm }},
            {{ has_small_events(arm) }} as hides_events_{{ arm }},
        {% endfor %}
        hides_events_users or hides_events_comparators as hides_ratio
    from {{ with_trial(stored('negative_control_estimates')) }}
)

select
    {{ trial_key() }},
    negative_control,
    is_estimable,
    {{ withheld('hides_n_users', 'n_users') }},
    {{ withheld('hides_n_comparators', 'n_comparators') }},
    {{ withheld('hides_events_users', 'events_users') }},
    {{ withheld('hides_events_comparators', 'events_comparators') }},
    {{ withheld('hides_ratio', 'log_risk_ratio', 'standard_error') }}
from flagged
