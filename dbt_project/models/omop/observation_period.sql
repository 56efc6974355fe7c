with claim_days as (
    select claim_date, count(*) as n_rows from {{ ref('stg_claims') }}
    where claim_date is not null and drop_reason is null
    group by claim_date
    union all
    select fill_date as claim_date, count(*) as n_rows from {{ ref('stg_fills') }}
    where fill_date is not null
    group by fill_date
),

-- A few mistyped years must not stretch the data.
ordinary_days as (
    select claim_date from claim_days
    qualify sum(n_rows) over (order by claim_date desc) > sum(n_rows) over () / 10000
),

settings as (
    select
        max_gap_days,
        (select max(ordinary_days.claim_date) from ordinary_days) as last_claim_date
    from {{ source('source_settings', 'source_settings') }}
),

-- Each span is stretched to overlap one that starts after a gap of max_gap_days.
spans as (
    select
        enrolment.person_id,
        enrolment.start_date,
        least(
            enrolment.end_date,
            -- Payers write "still enrolled" as 2078-12-31, 2199-12-31, 9999-12-31 and the like.
            case
                when
                    enrolment.end_date is null or year(enrolment.end_date)
                    >= greatest(2050, year(settings.last_claim_date) + 20)
                    then greatest(settings.last_claim_date, enrolment.start_date)
            end,
            person.death_date
        ) + settings.max_gap_days + 2 as stop_date
    from {{ ref('stg_enrolment') }} as enrolment
    inner join {{ ref('person') }} as person on enrolment.person_id = person.person_id
    cross join settings
    where
        enrolment.drop_reason is null
        and (person.death_date is null or enrolment.start_date <= person.death_date)
),

periods as (
    {{ merge_spans('spans', 'person_id') }}
)

select
    periods.person_id, periods.start_date, periods.stop_date - settings.max_gap_days - 2 as end_date
from periods
cross join settings
