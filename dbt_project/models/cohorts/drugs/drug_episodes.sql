with runs as (
    select
        runs.person_id,
        ingredients.ingredient_key,
        runs.start_date,
        runs.stop_date,
        runs.last_fill_date
    from {{ ref('refill_runs') }} as runs
    inner join {{ ref('ingredients_taken') }} as taken on runs.code_id = taken.code_id
    inner join {{ ref('classified_ingredients') }} as ingredients
        on taken.ingredient_id = ingredients.ingredient_id
    semi join {{ ref('disease_cohort') }} as cohort on runs.person_id = cohort.person_id
    where taken.is_systemic
)

{{ merge_spans('runs', 'person_id, ingredient_key', latest='last_fill_date') }}
