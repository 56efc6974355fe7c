with settings as (
    select * from {{ source('study', 'cohort_settings') }}
),

spans as (
    select
        episodes.person_id,
        episodes.ingredient_key,
        episodes.start_date,
        episodes.stop_date - settings.gap_days + settings.washout_days as stop_date
    from {{ ref('drug_episodes') }} as episodes
    cross join settings
    where settings.washout_days is not null
),

spells as (
    {{ merge_spans('spans', 'person_id, ingredient_key') }}
)

select person_id, ingredient_key, start_date, stop_date from spells
union all
select
    episodes.person_id, episodes.ingredient_key, episodes.start_date, date '9999-12-31' as stop_date
from {{ ref('drug_episodes') }} as episodes
cross join settings
where settings.washout_days is null and episodes.is_first
