-- Subgroups add up to their trial, so a count hidden in one is hidden in all of its dimension.
with flagged as (
    select
        *,
    {% for arm in ['users', 'comparators'] %}
        bool_or({{ is_small('n_' ~ arm) }}) over siblings as hides_n_{{ arm }},
        bool_or({{ has_small_events(arm) }}) over siblings
        or trial_hides_events_{{ arm }} as hides_events_{{ arm }}{{ '' if loop.last else ',' }}
    {% endfor %}
    from {{ with_trial(stored('subgroup_estimates')) }}
    window siblings as (partition by {{ trial_key() }}, dimension)
)

select
    {{ trial_key() }},
    dimension,
    subgroup,
    status,
    {{ published_effect() }}
from flagged
