with settings as (
    select
        *,
        greatest(baseline_days, washout_days) as days_before,
        coalesce(', or one after ' || washout_days || ' days without', '') as or_after_washout
    from {{ source('study', 'cohort_settings') }}
),

reports as (
    select count(*) as n from {{ ref('drug_starts') }}
    where failed_rule = 'reported'
),

rules as (
    select rules.*
    from settings
    cross join reports
    cross join
        lateral (
            values
            (1, 'data', 'In the data'),
            (2, 'disease', if(settings.is_everyone, 'Ever enrolled', 'Diagnosed with the disease')),
            (3, 'fill', 'A first fill of a systemic product' || settings.or_after_washout),
            (
                4,
                'reported',
                if(reports.n > 0, 'Not first known from the patient''s own report', null)
            ),
            (5, 'diagnosis', case
                when settings.is_everyone then 'Not before the first enrolment'
                when settings.starts_after_diagnosis_day then 'After the first diagnosis'
                else 'On or after the first diagnosis'
            end),
            (6, 'baseline', format('Enrolled for the {} days before', settings.days_before)),
            (7, 'follow_up', 'Enrolled on the day after'),
            (8, 'age', 'Within the age limits'),
            (8.5, 'sex', upper(settings.sex[1]) || settings.sex[2:]),
            (9, 'calendar', 'Within the study period'),
            (11, 'drugs', 'No excluded drug'),
            (12, 'persistence', if(settings.requires_persistence, 'Persistent use', null)),
            (
                13,
                'users',
                format('At least {} users, or needed as a comparator', settings.min_users)
            ),
            (14, 'tried', 'Tried as a candidate')
        ) as rules (step, rule_key, rule)
    union all
    select
        10 + code_set_id / 1e6 as step,
        'code_set:' || code_set_id as rule_key,
        if(role = 'requirement', 'With ', 'No ') || name
        || coalesce(' on days ' || first_day || ' to ' || last_day, ' by the index date') as rule
    from {{ source('study', 'code_sets') }}
    where role in ('requirement', 'exclusion')
),

-- Each start, and so each person and drug, survives until the step of the first rule that it fails.
starts as (
    select
        starts.person_id,
        starts.level,
        starts.drug_id,
        case
            when rules.step is not null then rules.step
            when exposures.exposure_id is null then 13
            when not exposures.is_tried then 14
            else 15
        end as lost_at
    from {{ ref('drug_starts') }} as starts
    left join rules on starts.failed_rule = rules.rule_key
    left join {{ ref('exposures') }} as exposures
        on starts.level = exposures.level and starts.drug_id = exposures.drug_id
),

people as (
    select
        person.person_id,
        coalesce(max(starts.lost_at), if(bool_or(cohort.person_id is null), 2, 3)) as lost_at
    from {{ ref('person') }} as person
    left join {{ ref('disease_cohort') }} as cohort on person.person_id = cohort.person_id
    left join starts on person.person_id = starts.person_id and starts.level = 'ingredient'
    group by person.person_id
),

drugs as (
    select level, drug_id, max(lost_at) as lost_at
    from starts
    group by all
),

losses as (
    select 'people' as unit, lost_at, count(*) as n from people
    group by all
    union all
    select 'index_dates' as unit, lost_at, count(*) as n from starts
    where level = 'ingredient'
    group by all
    union all
    select
        case level when 'class' then 'classes' when 'group' then 'groups' else 'drugs' end as unit,
        lost_at,
        count(*) as n
    from drugs
    group by all
    union all
    select 'combinations' as unit, 15 as lost_at, count(*) as n from {{ ref('exposures') }}
    where level = 'combination'
),

lost_starts as (
    select lost_at, count(distinct person_id) as n_people from starts
    where level = 'ingredient'
    group by all
),

units as (
    select units.*
    from settings
    cross join
        lateral (
            values
            ('people', 1, 13, true),
            ('index_dates', 3, 13, true),
            ('drugs', 3, 14, true),
            ('classes', 3, 13, settings.tries_classes),
            ('groups', 3, 13, true),
            ('combinations', 14, 14, settings.tries_combinations)
        ) as units (unit, first_step, last_step, is_shown)
    where units.unit != 'groups' or exists (
            select 1 from {{ source('study', 'drug_terms') }} as terms
            where terms.group_name is not null
        )
),

-- An outcome is lost to its own trials alone, so each of these lines starts from all index dates.
prior_outcomes as (
    select
        definitions.outcome_id,
        definitions.outcome,
        count(index_dates.index_id) as n_index_dates,
        count(*) filter (outcomes.is_prior) as n_lost,
        count(distinct index_dates.person_id) filter (outcomes.is_prior is not true)
            as n_remaining_people,
        count(distinct index_dates.person_id) filter (outcomes.is_prior) as n_lost_people
    from {{ ref('outcome_definitions') }} as definitions
    left join {{ ref('index_dates') }} as index_dates on index_dates.level = 'ingredient'
    left join {{ ref('outcomes') }} as outcomes
        on
            index_dates.index_id = outcomes.index_id
            and definitions.outcome_id = outcomes.outcome_id
    where definitions.role = 'outcome' and definitions.excludes_prior
    group by all
)

select
    units.unit,
    (row_number() over (partition by units.unit order by rules.step))::integer as step,
    rules.rule,
    coalesce(sum(losses.n) filter (losses.lost_at > rules.step), 0)::bigint as n_remaining,
    coalesce(sum(losses.n) filter (losses.lost_at = rules.step), 0)::bigint as n_lost,
    -- A person has an index date for each drug, and counts are judged small by their people.
    (
        select sum(lost.n)::bigint from losses as lost
        where lost.unit = 'people' and lost.lost_at > rules.step
    ) as n_remaining_people,
    if(units.unit = 'index_dates', any_value(lost_starts.n_people), null) as n_lost_people
from units
inner join rules on rules.step between units.first_step and units.last_step
left join losses on units.unit = losses.unit
left join lost_starts on rules.step = lost_starts.lost_at
where units.is_shown and rules.rule is not null
group by units.unit, rules.step, rules.rule
union all
select
    'index_dates_at_risk' as unit,
    (row_number() over (order by outcome_id))::integer as step,
    'No prior ' || outcome as rule,
    n_index_dates - n_lost as n_remaining,
    n_lost,
    n_remaining_people,
    n_lost_people
from prior_outcomes
order by unit, step
