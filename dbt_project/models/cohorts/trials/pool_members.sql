with pool_drugs as (
    select pool_id, needs_new_to_all, unnest(pool_keys) as ingredient_key
    from {{ ref('trial_designs') }}
    where trial_id = pool_id
),

-- Active comparators are one treatment: people are new to all of them, and may switch among them.
{% for spans in ['spells', 'episodes'] %}
    member_{{ spans }} as (
        select pool_drugs.pool_id, spans.*
        from {{ ref('drug_' ~ spans) }} as spans
        inner join pool_drugs on spans.ingredient_key = pool_drugs.ingredient_key
        where pool_drugs.needs_new_to_all
    ),

    pool_{{ spans }} as (
        {{ merge_spans('member_' ~ spans, 'pool_id, person_id') }}
    ),
{% endfor %}

pool_starts as (
    select pool_episodes.*
    from pool_episodes
    semi join pool_spells
        on
            pool_episodes.pool_id = pool_spells.pool_id
            and pool_episodes.person_id = pool_spells.person_id
            and pool_episodes.start_date = pool_spells.start_date
)

select
    pool_drugs.pool_id,
    index_dates.index_id,
    index_dates.person_id,
    index_dates.index_date,
    least(
        index_dates.follow_up_days,
        coalesce(pool_starts.stop_date - index_dates.index_date, index_dates.days_until_stop)
    )::integer as days_until_stop,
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
left join pool_starts
    on
        pool_drugs.pool_id = pool_starts.pool_id
        and index_dates.person_id = pool_starts.person_id
        and index_dates.index_date = pool_starts.start_date
where not pool_drugs.needs_new_to_all or pool_starts.person_id is not null
