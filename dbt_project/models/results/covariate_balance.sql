with flagged as (
    select
        *,
        {% for arm in ['users', 'comparators'] %}
            {{ is_small('trial_n_' ~ arm, 'n_with_' ~ arm, 'trial_n_' ~ arm ~ ' - n_with_' ~ arm) }}
                as hides_{{ arm }},
        {% endfor %}
        hides_users or hides_comparators as hides_either
    from {{ with_trial(stored('covariate_balance')) }}
)

select
    {{ trial_key() }},
    covariate,
    domain,
    is_key,
    is_unbalanced,
    {{ withheld('hides_users', 'n_with_users', 'mean_users') }},
    {{ withheld('hides_comparators', 'n_with_comparators', 'mean_comparators') }},
    -- Weighting makes the arms alike, so either weighted mean tells of both.
    {{ withheld(
        'hides_either',
        'weighted_mean_users', 'weighted_mean_comparators', 'smd_before', 'smd_after'
    ) }}
from flagged
