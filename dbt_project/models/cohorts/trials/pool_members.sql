{{ config(meta={'by_person': True}) }}

with pool_drugs as (
    select pool_id, needs_new_to_all, unnest(pool_keys) as ingredient_key
    from {{ ref('trial_designs') }}
    where trial_id = pool_id
),

first_pool_fills as (
    select pool_drugs.pool_id, episodes.person_id, min(episodes.start_date) as first_date
    from {{ ref('drug_episodes') }} as episodes
    inner join pool_drugs on episodes.ingredient_key = pool_drugs.ingredient_key
    where episodes.is_first and pool_drugs.needs_new_to_all
    group by all
)

select
    pool_drugs.pool_id,
    index_dates.index_id,
    index_dates.person_id,
    index_dates.index_date,
    (
        hash(hash(index_dates.person_id, index_dates.drug_id, settings.seed)) % {{ n_buckets() }}
    )::integer as bucket
from pool_drugs
cross join {{ source('study', 'cohort_settings') }} as settings
inner join {{ ref('exposures') }} as exposures
    on pool_drugs.ingredient_key = exposures.ingredient_keys[1] and exposures.level = 'ingredient'
inner join
    {{ ref('index_dates') }} as index_dates
    on exposures.exposure_id = index_dates.exposure_id
left join first_pool_fills
    on
        pool_drugs.pool_id = first_pool_fills.pool_id
        and index_dates.person_id = first_pool_fills.person_id
where not pool_drugs.needs_new_to_all or index_dates.index_date = first_pool_fills.first_date
