with cohort as (
    select * from {{ ref('disease_cohort') }}
),

days_enrolled as (
    select
        cohort.person_id,
        sum(periods.end_date - periods.start_date + 1) as in_all,
        sum(greatest(
            least(periods.end_date + 1, cohort.first_diagnosis_date) - periods.start_date, 0
        )) as before_diagnosis
    from cohort
    inner join {{ ref('observation_period') }} as periods on cohort.person_id = periods.person_id
    group by all
),

first_outcomes as (
    select
        definitions.outcome,
        cohort.person_id,
        min(events.event_date - cohort.first_diagnosis_date) as n_days
    from {{ ref('code_set_events') }} as events
    inner join {{ ref('outcome_definitions') }} as definitions
        on events.code_set_id = definitions.outcome_id
    inner join cohort on events.person_id = cohort.person_id
    where definitions.role = 'outcome' and events.confirms_date > cohort.first_diagnosis_date
    group by all
),

durations as (
    select 'years_in_database' as panel, 'all' as series, in_all as n_days from days_enrolled
    union all
    select 'years_around_diagnosis' as panel, 'before' as series, before_diagnosis as n_days
    from days_enrolled
    union all
    select 'years_around_diagnosis' as panel, 'after' as series, in_all - before_diagnosis as n_days
    from days_enrolled
    union all
    select 'years_to_outcome' as panel, outcome as series, n_days from first_outcomes
),

measures as (
    select panel, series, n_days / 365.25 as years, 0.5::double as bin_width from durations
    union all
    select
        'age_at_diagnosis' as panel,
        coalesce(person.sex, 'unknown') as series,
        year(cohort.first_diagnosis_date) - person.year_of_birth as years,
        5 as bin_width
    from cohort
    inner join {{ ref('person') }} as person on cohort.person_id = person.person_id
)

select
    panel,
    series,
    floor(years / bin_width) * bin_width as bin_lower,
    (floor(years / bin_width) + 1) * bin_width as bin_upper,
    count(*) as n_people
from measures
where years is not null
group by all
order by all
