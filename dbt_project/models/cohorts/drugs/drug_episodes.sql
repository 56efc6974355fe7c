with fills as (
    select
        fills.person_id,
        ingredients.ingredient_key,
        fills.fill_date as start_date,
        fills.fill_date + (fills.days_supply + settings.gap_days)::integer as stop_date,
        fills.fill_date as last_fill_date
    from {{ ref('drug_exposure') }} as fills
    inner join {{ ref('classified_ingredients') }} as ingredients
        on fills.ingredient_id = ingredients.ingredient_id
    cross join {{ source('study', 'cohort_settings') }} as settings
    where
        fills.is_systemic
        and fills.person_id in (select cohort.person_id from {{ ref('disease_cohort') }} as cohort)
)

{{ merge_spans('fills', 'person_id, ingredient_key', latest='last_fill_date') }}
