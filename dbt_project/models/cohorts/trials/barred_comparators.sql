with barred_drugs as (
    select trial_id, unnest(barred_keys) as ingredient_key
    from {{ ref('trial_designs') }}
    where len(pool_keys) > 0
),

spans as (
    select
        barred_drugs.trial_id,
        spells.person_id,
        if(settings.bars_future_users, date '0001-01-01', spells.start_date) as start_date,
        spells.stop_date
    from {{ ref('drug_spells') }} as spells
    inner join barred_drugs on spells.ingredient_key = barred_drugs.ingredient_key
    cross join {{ source('study', 'cohort_settings') }} as settings
),

merged as (
    {{ merge_spans('spans', 'trial_id, person_id') }}
)

select
    trial_id,
    person_id,
    coalesce(previous_stop_date, date '0001-01-01') as free_from,
    start_date as barred_from,
    stop_date as free_again_from
from merged
