with spans as (
    select
        episodes.person_id,
        episodes.ingredient_key,
        episodes.start_date,
        coalesce(episodes.stop_date - settings.gap_days + settings.washout_days, date '9999-12-31')
            as stop_date
    from {{ ref('drug_episodes') }} as episodes
    cross join {{ source('study', 'cohort_settings') }} as settings
    where episodes.is_first or settings.washout_days is not null
),

spells as (
    {{ merge_spans('spans', 'person_id, ingredient_key') }}
)

select person_id, ingredient_key, start_date, stop_date from spells
