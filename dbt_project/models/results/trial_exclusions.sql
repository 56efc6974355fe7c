{% set counts = ['n_users_not_new', 'n_users_prior_outcome', 'n_comparators_prior_outcome'] %}
{% set screen = 'run_id, level, outcome, comparator, propensity_model' %}

-- The drugs' users add up to the attrition's index dates.
with parts as (
    select
        *,
        {% for count in counts %}
            {{ is_hidden_part(count, screen, 'drug_id') }} as is_small_{{ count }},
        {% endfor %}
        trial_has_small_arm as has_small_arm
    from {{ with_trial(stored('trial_exclusions')) }}
),

-- All of a drug's trials start from the same users, so one trial's counts give another's away.
flagged as (
    select
        *,
        bool_or(has_small_arm or is_small_n_users_not_new or is_small_n_users_prior_outcome)
            over drug as hides_users,
        bool_or(has_small_arm or is_small_n_comparators_prior_outcome)
            over drug as hides_comparators
    from parts
    window drug as (partition by run_id, level, drug_id)
)

select
    {{ trial_key() }},
    {{ withheld('hides_users', 'n_users_not_new', 'n_users_prior_outcome') }},
    {{ withheld('hides_comparators', 'n_comparators_left_out', 'n_comparators_prior_outcome') }}
from flagged
