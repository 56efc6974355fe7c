{{ config(meta={'by_person': True}) }}

with settings as (
    select * from {{ source('study', 'cohort_settings') }}
),

ingredient_episodes as not materialized (
    select episodes.*, ingredients.ingredient_id, ingredients.class_code
    from {{ ref('drug_episodes') }} as episodes
    inner join {{ ref('classified_ingredients') }} as ingredients
        on episodes.ingredient_key = ingredients.ingredient_key
),

class_spans as (
    select ingredient_episodes.*
    from ingredient_episodes
    cross join settings
    where settings.tries_classes and ingredient_episodes.class_code is not null
),

class_episodes as (
    {{ merge_spans('class_spans', 'person_id, class_code', latest='last_fill_date') }}
),

first_fills as (
    select
        person_id,
        'ingredient' as level,
        ingredient_id as drug_id,
        ingredient_key,
        start_date as index_date,
        stop_date,
        last_fill_date
    from ingredient_episodes
    where is_first
    union all
    select
        person_id,
        'class' as level,
        class_code as drug_id,
        null as ingredient_key,
        start_date as index_date,
        stop_date,
        last_fill_date
    from class_episodes
    where is_first
),

excluding_conditions as (
    select events.person_id, min(events.event_date) as first_date
    from {{ ref('code_set_events') }} as events
    inner join {{ source('study', 'code_sets') }} as code_sets
        on events.code_set_id = code_sets.code_set_id
    where code_sets.role = 'exclusion'
    group by all
),

excluding_drugs as (
    select fills.person_id, min(fills.fill_date) as first_date
    from {{ ref('drug_term_matches') }} as terms
    inner join {{ ref('classified_ingredients') }} as ingredients
        on terms.ingredient_key = ingredients.ingredient_key
    inner join {{ ref('drug_exposure') }} as fills
        on ingredients.ingredient_id = fills.ingredient_id
    where terms.setting = 'eligibility.exclude_drugs'
    group by all
),

-- Someone who reports a drug began it at some unknown time before.
reports as (
    select distinct
        fills.person_id,
        fills.fill_date,
        unnest([ingredients.ingredient_id, ingredients.class_code]) as drug_id
    from {{ ref('drug_exposure') }} as fills
    inner join {{ ref('classified_ingredients') }} as ingredients
        on fills.ingredient_id = ingredients.ingredient_id
    cross join settings
    where fills.is_reported and fills.is_systemic and not settings.count_reported_drugs
),

described as (
    select
        first_fills.*,
        (year(first_fills.index_date) - person.year_of_birth)::smallint as age,
        (first_fills.index_date - cohort.first_diagnosis_date)::integer as days_since_diagnosis,
        (first_fills.index_date - periods.start_date)::integer as days_enrolled,
        periods.end_date as enrolled_until,
        reports.person_id is not null as is_reported,
        excluding_conditions.first_date <= first_fills.index_date as has_excluded_condition,
        excluding_drugs.first_date <= first_fills.index_date as has_excluded_drug,
        first_fills.last_fill_date < first_fills.stop_date
        and first_fills.last_fill_date - first_fills.index_date
        >= greatest(settings.persistence_days, 1) as is_persistent
    from first_fills
    cross join settings
    inner join {{ ref('disease_cohort') }} as cohort on first_fills.person_id = cohort.person_id
    inner join {{ ref('person') }} as person on first_fills.person_id = person.person_id
    left join {{ ref('observation_period') }} as periods
        on
            first_fills.person_id = periods.person_id
            and first_fills.index_date between periods.start_date and periods.end_date
    left join reports
        on
            first_fills.person_id = reports.person_id
            and first_fills.drug_id = reports.drug_id
            and first_fills.index_date = reports.fill_date
    left join excluding_conditions on first_fills.person_id = excluding_conditions.person_id
    left join excluding_drugs on first_fills.person_id = excluding_drugs.person_id
)

select
    described.person_id,
    described.level,
    described.drug_id,
    described.ingredient_key,
    described.index_date,
    described.stop_date,
    described.age,
    described.days_since_diagnosis,
    described.days_enrolled,
    described.enrolled_until,
    described.is_persistent,
    case
        when described.is_reported then 'reported'
        when described.days_since_diagnosis < if(settings.starts_after_diagnosis_day, 1, 0)
            then 'diagnosis'
        when coalesce(described.days_enrolled, -1) < settings.baseline_days then 'baseline'
        when described.enrolled_until = described.index_date then 'follow_up'
        when described.age < settings.min_age or described.age > settings.max_age then 'age'
        when described.index_date < settings.index_from then 'calendar'
        when described.index_date > settings.index_to then 'calendar'
        when described.has_excluded_condition then 'conditions'
        when described.has_excluded_drug then 'drugs'
        when settings.requires_persistence and not described.is_persistent then 'persistence'
    end as failed_rule
from described
cross join settings
