with flagged as (
    select
        *,
        {{ is_hidden_part('n', trial_key(), 'comparator_drug_id') }} as is_hidden
    from {{ with_run(stored('comparator_pools')) }}
)

select
    {{ trial_key() }},
    comparator_drug_id,
    comparator_drug_name,
    {{ withheld('is_hidden', 'n', 'weighted_share') }}
from flagged
