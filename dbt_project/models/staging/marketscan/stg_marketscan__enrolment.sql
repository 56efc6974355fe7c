with monthly as (
    select * from {{ source('marketscan', 'marketscan_enrolment') }}
),

annual as (
    select
        *,
        list_filter(range(1, 13), lambda month: months[month] = 1) as enrolled_months
    from {{ source('marketscan', 'marketscan_annual_enrolment') }}
),

annual_months as (
    select
        annual.enrolid,
        annual.enrolled_months[1] as first_month,
        annual.year,
        annual.mhsacovg,
        unnest(
            case when annual.enrolled_months = [] then [null] else annual.enrolled_months end
        ) as month,
        case
            when annual.rx = 0 then 'no drug benefit'
            when annual.medicare = 1 then 'also on Medicare, which pays first'
            when annual.enrolled_months = [] then 'enrolled in no month'
            when exists (
                    select 1 from {{ source('marketscan', 'marketscan_enrolment') }} as detail
                    where detail.enrolid = annual.enrolid and year(detail.dtstart) = annual.year
                ) then 'the monthly table has this year'
        end as drop_reason
    from annual
)

select
    'marketscan_enrolment' as source_table,
    enrolid as person_id,
    dtstart as start_date,
    dtend as end_date,
    mhsacovg = 0 as lacks_mental_health_claims,
    case
        when rx = 0 then 'no drug benefit'
        when medicare = 1 then 'also on Medicare, which pays first'
    end as drop_reason
from monthly
union all
select
    if(month > first_month, null, 'marketscan_annual_enrolment') as source_table,
    enrolid as person_id,
    try(make_date(year, month, 1)) as start_date,
    last_day(start_date) as end_date,
    mhsacovg = 0 as lacks_mental_health_claims,
    drop_reason
from annual_months
