{{ config(meta={'by_person': True}) }}

with barred_drugs as (
    select trial_id, unnest(barred_keys) as ingredient_key
    from {{ ref('trial_designs') }}
    where len(pool_keys) > 0
)

select
    barred_drugs.trial_id,
    episodes.person_id,
    min(if(settings.bars_future_users, date '0001-01-01', episodes.start_date)) as barred_from
from {{ ref('drug_episodes') }} as episodes
inner join barred_drugs on episodes.ingredient_key = barred_drugs.ingredient_key
cross join {{ source('study', 'cohort_settings') }} as settings
where episodes.is_first
group by all
