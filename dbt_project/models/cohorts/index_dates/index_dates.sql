with settings as (
    select
        *,
        (select max(periods.end_date) from {{ ref('observation_period') }} as periods)
            as end_of_data
    from {{ source('study', 'cohort_settings') }}
),

eligible_starts as (
    select * from {{ ref('drug_starts') }}
    where failed_rule is null
    union all
    select
        joining.* replace (
            'combination' as level, pairs.drug_id as drug_id, pairs.stop_date as stop_date
        )
    from {{ ref('combination_starts') }} as pairs
    inner join {{ ref('drug_starts') }} as joining
        on pairs.person_id = joining.person_id and pairs.joining_key = joining.ingredient_key
),

starts as materialized (
    select eligible_starts.*, exposures.exposure_id
    from eligible_starts
    inner join {{ ref('exposures') }} as exposures
        on eligible_starts.level = exposures.level and eligible_starts.drug_id = exposures.drug_id
),

baselines as materialized (
    select distinct
        starts.person_id,
        starts.index_date,
        starts.index_date - settings.baseline_days as baseline_start,
        starts.index_date - date '1970-01-01' as index_day,
        index_day - settings.baseline_days as baseline_day
    from starts
    cross join settings
),

people as (
    select
        person_id,
        min(least(baseline_start, index_date - 30)) as first_date,
        max(index_date) as last_date
    from baselines
    group by all
),

-- A person's calendar in blocks of 64 days, with a bit for each day that has a record.
calendars as (
    select
        person_id,
        day >> 6 as block,
        bit_or(if(is_fill, 0, day_bit)) as visit_days,
        bit_or(if(is_fill, day_bit, 0)) as fill_days
    from (
        select
            events.person_id,
            events.domain = 'drug' as is_fill,
            (events.event_date - date '1970-01-01')::integer as day,
            1::ubigint << (day & 63)::ubigint as day_bit
        from {{ ref('cohort_events') }} as events
        inner join people on events.person_id = people.person_id
        where
            events.domain in ('diagnosis', 'drug')
            and events.event_date between people.first_date and people.last_date
    )
    group by all
),

baseline_blocks as (
    select
        *,
        unnest(generate_series(least(baseline_day, index_day - 30) >> 6, index_day >> 6))::integer
            as block
    from baselines
),

day_counts as (
    select
        blocks.person_id,
        blocks.index_date,
        sum({{ count_days('visit_days', 'baseline_day', 'index_day') }}) as n_visits,
        sum({{ count_days('visit_days', 'index_day - 30', 'index_day') }}) as n_recent_visits,
        sum({{ count_days('fill_days', 'baseline_day', 'index_day - 1') }}) as n_fill_days
    from baseline_blocks as blocks
    inner join calendars
        on blocks.person_id = calendars.person_id and blocks.block = calendars.block
    group by all
),

inpatient_days as (
    select
        baselines.person_id,
        baselines.index_date,
        unnest(range(
            greatest(stays.start_date, baselines.baseline_start) - baselines.index_date,
            least(coalesce(stays.end_date, stays.start_date) - baselines.index_date, 0) + 1
        )) as stay_day
    from {{ ref('inpatient_stay') }} as stays
    inner join baselines
        on stays.person_id = baselines.person_id and stays.start_date <= baselines.index_date
),

stays as (
    select person_id, index_date, count(distinct stay_day) as n_inpatient_days
    from inpatient_days
    group by all
),

alternatives as (
    select distinct exposures.exposure_id, others.ingredient_key
    from {{ ref('exposures') }} as exposures
    cross join unnest(exposures.ingredient_keys) as members (ingredient_key)
    inner join {{ ref('classified_ingredients') }} as own
        on members.ingredient_key = own.ingredient_key
    inner join {{ ref('classified_ingredients') }} as others on own.class_code = others.class_code
    where not list_contains(exposures.ingredient_keys, others.ingredient_key)
),

switches as (
    select starts.person_id, starts.exposure_id, min(episodes.start_date) as switch_date
    from starts
    inner join {{ ref('drug_episodes') }} as episodes
        on starts.person_id = episodes.person_id and starts.index_date < episodes.start_date
    semi join alternatives
        on
            starts.exposure_id = alternatives.exposure_id
            and episodes.ingredient_key = alternatives.ingredient_key
    group by all
),

followed as (
    select
        starts.*,
        person.sex,
        coalesce(death.death_date, starts.enrolled_until) as followed_until,
        least(starts.stop_date, switches.switch_date) - starts.index_date as days_on_drug,
        if(
            settings.censors_at_disenrolment,
            least(settings.follow_up_days, followed_until - starts.index_date),
            settings.follow_up_days
        )::integer as days_followed,
        case
            when not settings.censors_at_disenrolment then 'horizon'
            when death.death_date <= starts.index_date + days_followed then 'death'
            when days_followed = settings.follow_up_days then 'horizon'
            when starts.enrolled_until = settings.end_of_data then 'end_of_data'
            else 'disenrolled'
        end as follow_up_end
    from starts
    cross join settings
    inner join {{ ref('person') }} as person on starts.person_id = person.person_id
    left join {{ ref('death') }} as death
        on
            starts.person_id = death.person_id
            and starts.enrolled_until = death.observed_until
            and death.is_counted
    left join switches
        on starts.person_id = switches.person_id and starts.exposure_id = switches.exposure_id
)

select
    (row_number() over (
        order by followed.person_id, followed.index_date, followed.exposure_id
    ) - 1)::integer as index_id,
    followed.person_id,
    followed.index_date,
    followed.exposure_id,
    followed.level,
    followed.drug_id,
    followed.age,
    followed.sex,
    followed.days_since_diagnosis,
    followed.days_enrolled,
    coalesce(day_counts.n_visits, 0)::integer as n_visits,
    coalesce(day_counts.n_recent_visits, 0)::integer as n_recent_visits,
    coalesce(day_counts.n_fill_days, 0)::integer as n_fill_days,
    coalesce(stays.n_inpatient_days, 0)::integer as n_inpatient_days,
    followed.days_followed as follow_up_days,
    followed.follow_up_end,
    least(followed.days_followed, followed.stop_date - followed.index_date)::integer
        as days_until_stop,
    least(followed.days_followed, followed.days_on_drug)::integer as protocol_days
from followed
left join day_counts
    on followed.person_id = day_counts.person_id and followed.index_date = day_counts.index_date
left join stays on followed.person_id = stays.person_id and followed.index_date = stays.index_date
order by index_id
