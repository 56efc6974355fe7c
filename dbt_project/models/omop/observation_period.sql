with periods as (
    select
        enrolment.person_id,
        greatest(enrolment.start_date, stretches.start_date) as start_date,
        least(enrolment.end_date, coalesce(stretches.end_date, enrolment.assumed_end)) as end_date
    from {{ ref('enrolment_periods') }} as enrolment
    cross join {{ ref('data_window') }} as stretches
)

select person_id, start_date, end_date from periods
where start_date <= end_date
