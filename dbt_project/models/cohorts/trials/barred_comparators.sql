with barred_drugs as (
    select
        designs.trial_id,
        unnest(designs.barred_keys) as ingredient_key,
        settings.bars_future_users,
        len(designs.barred_keys) = 1 and settings.washout_days is null as has_one_span
    from {{ ref('trial_designs') }} as designs
    cross join {{ source('study', 'cohort_settings') }} as settings
    where len(designs.pool_keys) > 0
),

spans as not materialized (
    select
        barred_drugs.trial_id,
        spells.person_id,
        if(barred_drugs.bars_future_users, date '0001-01-01', spells.start_date) as start_date,
        spells.stop_date,
        barred_drugs.has_one_span
    from {{ ref('drug_spells') }} as spells
    inner join barred_drugs on spells.ingredient_key = barred_drugs.ingredient_key
),

merged as (
    select * from spans
    where has_one_span
    union all by name
    ({{ merge_spans('(from spans where not has_one_span)', 'trial_id, person_id') }})
)

select
    trial_id,
    person_id,
    coalesce(previous_stop_date, date '0001-01-01') as free_from,
    start_date as barred_from,
    stop_date as free_again_from
from merged
