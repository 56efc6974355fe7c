with settings as (
    select * from {{ source('study', 'cohort_settings') }}
),

first_fills as not materialized (
    select * from {{ ref('new_uses') }}
),

rules as (
    select * from {{ source('study', 'code_sets') }}
    where role in ('requirement', 'exclusion')
),

rule_days as (
    select distinct first_fills.person_id, first_fills.index_date, rules.*
    from first_fills
    cross join rules
),

-- All the claims that make an event must lie within its window.
days_with_event as (
    select rule_days.person_id, rule_days.index_date, rule_days.code_set_id
    from rule_days
    semi join {{ ref('code_set_events') }} as events
        on
            rule_days.person_id = events.person_id
            and rule_days.code_set_id = events.code_set_id
            and rule_days.index_date + rule_days.last_day >= events.event_date
            and coalesce(rule_days.index_date + rule_days.first_day, date '0001-01-01')
            <= events.confirms_date
),

broken_rules as (
    select rule_days.person_id, rule_days.index_date, min(rule_days.code_set_id) as code_set_id
    from rule_days
    left join days_with_event
        on
            rule_days.person_id = days_with_event.person_id
            and rule_days.index_date = days_with_event.index_date
            and rule_days.code_set_id = days_with_event.code_set_id
    where (rule_days.role = 'exclusion') = (days_with_event.person_id is not null)
    group by all
),

drugs as (
    select taken.*, ingredients.ingredient_key
    from {{ ref('ingredients_taken') }} as taken
    inner join {{ ref('classified_ingredients') }} as ingredients
        on taken.ingredient_id = ingredients.ingredient_id
),

excluding_drugs as (
    select fills.person_id, min(fills.event_date) as first_date
    from {{ ref('drug_term_matches') }} as terms
    inner join drugs on terms.ingredient_key = drugs.ingredient_key
    inner join {{ ref('cohort_fills') }} as fills on drugs.code_id = fills.code_id
    where terms.setting = 'eligibility.exclude_drugs'
    group by all
),

-- Someone who reports a drug, and has no other record of it that day, began it at some unknown
-- time before.
reported_fills as (
    select person_id, code_id, event_date
    from {{ ref('cohort_fills') }}
    where person_id in (
            select reporters.person_id from {{ ref('cohort_fills') }} as reporters
            where reporters.is_reported
        )
    group by all
    having bool_and(is_reported)
),

reports as (
    select distinct
        fills.person_id,
        fills.event_date as fill_date,
        unnest([drugs.ingredient_id, sets.drug_id]) as drug_id
    from reported_fills as fills
    inner join drugs on fills.code_id = drugs.code_id
    left join {{ ref('drug_sets') }} as sets on drugs.ingredient_key = sets.ingredient_key
    cross join settings
    where drugs.is_systemic and not settings.count_reported_drugs
),

described as (
    select
        first_fills.*,
        (year(first_fills.index_date) - person.year_of_birth)::smallint as age,
        (first_fills.index_date - cohort.first_diagnosis_date)::integer as days_since_diagnosis,
        (first_fills.index_date - periods.start_date)::integer as days_enrolled,
        periods.end_date as enrolled_until,
        reports.person_id is not null as is_reported,
        person.sex,
        broken_rules.code_set_id as broken_rule_id,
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
    left join broken_rules
        on
            first_fills.person_id = broken_rules.person_id
            and first_fills.index_date = broken_rules.index_date
    left join excluding_drugs on first_fills.person_id = excluding_drugs.person_id
),

judged as (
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
            when coalesce(described.days_enrolled, -1)
                < greatest(settings.baseline_days, settings.washout_days) then 'baseline'
            when described.enrolled_until = described.index_date then 'follow_up'
            when described.age < settings.min_age or described.age > settings.max_age then 'age'
            when upper(settings.sex[1]) != coalesce(described.sex, '') then 'sex'
            when described.index_date < settings.index_from then 'calendar'
            when described.index_date > settings.index_to then 'calendar'
            when described.broken_rule_id is not null then 'code_set:' || described.broken_rule_id
            when described.has_excluded_drug then 'drugs'
            when settings.requires_persistence and not described.is_persistent then 'persistence'
        end as failed_rule
    from described
    cross join settings
),

-- After a washout a drug can be started anew. The first eligible start is the one studied.
chosen as (
    select judged.* from judged
    cross join settings
    where settings.washout_days is not null
    qualify row_number() over (
            partition by judged.person_id, judged.level, judged.drug_id
            order by judged.failed_rule is not null, judged.index_date
        ) = 1
)

select * from chosen
union all
select judged.* from judged  -- noqa: AM04
cross join settings
where settings.washout_days is null
