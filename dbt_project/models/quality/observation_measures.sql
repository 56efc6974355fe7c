with enrolment as (
    select * from {{ ref('enrolment_periods') }}
),

cuts as (
    select
        case gaps.kind
            when 'before_data' then 'before ' || (gaps.last_date + 1)
            when 'after_data' then 'after ' || (gaps.first_date - 1)
            else 'in ' || year(gaps.first_date)
        end as stretch,
        gaps.reason,
        enrolment.person_id,
        least(enrolment.end_date, enrolment.assumed_end, gaps.last_date)
        - greatest(enrolment.start_date, gaps.first_date) + 1 as n_days
    from enrolment
    cross join {{ ref('data_gaps') }} as gaps
    where n_days > 0
),

deaths as (
    select
        count(*) filter (where death.is_counted) as n_counted,
        count(*) filter (where not death.is_counted) as n_left_out,
        count(*) filter (where death.is_counted and death.death_date > death.observed_until)
            as n_in_grace
    from {{ ref('death') }} as death
)

select
    'people' as source_table,
    'enrolment_cut' as measure,
    'time ' || stretch || ' does not count: ' || reason as detail,
    if(max(n_days) > 31 and reason not like 'source.%', 'warning', 'info') as severity,
    count(distinct person_id) as n_rows
from cuts
group by stretch, reason
union all by name
select
    'people' as source_table,
    'unobserved' as measure,
    'no enrolment or observation period, so in no cohort' as detail,
    'warning' as severity,
    count(*) as n_rows
from {{ ref('person') }} as person
anti join {{ ref('observation_period') }} as periods on person.person_id = periods.person_id
union all by name
select
    'people' as source_table,
    unnest(['died_in_grace_period', 'died_later']) as measure,
    unnest([
        format('up to {} days after observation ends: counted', settings.death_grace_days),
        format(
            'over {} days after observation ends, or after the data do: these people are censored',
            settings.death_grace_days
        )
    ]) as detail,
    unnest(['info', if(deaths.n_left_out > deaths.n_counted, 'warning', 'info')]) as severity,
    unnest([deaths.n_in_grace, deaths.n_left_out]) as n_rows
from deaths
cross join {{ source('source_settings', 'source_settings') }} as settings
union all by name
select
    'people' as source_table,
    if(
        deaths.n_counted > 0 and settings.censors_at_disenrolment,
        'death_competes',
        'death_does_not_compete'
    ) as measure,
    case
        when not settings.censors_at_disenrolment then 'the protocol ignores death'
        when deaths.n_counted > 0 then 'death competes with the outcomes'
        else 'none is recorded during observation, so people who die are censored as if they left'
    end as detail,
    'info' as severity
from deaths
cross join {{ source('study', 'cohort_settings') }} as settings
