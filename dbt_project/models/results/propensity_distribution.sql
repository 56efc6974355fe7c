with flagged as (
    select
        *,
        {{ is_small("if(arm = 'users', trial_n_users, trial_n_comparators)") }}
        or {{ is_hidden_part('n', trial_key() ~ ', arm', 'bin_lower') }} as is_hidden
    from {{ with_trial(stored('propensity_distribution')) }}
)

select
    {{ trial_key() }},
    arm,
    bin_lower,
    bin_upper,
    {{ withheld('is_hidden', 'n', 'share', 'weighted_share') }}
from flagged
