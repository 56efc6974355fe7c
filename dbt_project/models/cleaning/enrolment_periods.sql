-- A few mistyped years must not stretch the data.
with ordinary_days as (
    select claim_date from {{ ref('claim_days') }}
    qualify sum(n_claims) over (order by claim_date desc) > sum(n_claims) over () / 10000
),

last_day as (
    select max(claim_date) as last_claim_date from ordinary_days
),

settings as (
    select
        settings.max_gap_days,
        last_day.last_claim_date,
        -- Payers write "still enrolled" as 2078-12-31, 2199-12-31, 9999-12-31 and the like.
        make_date(greatest(2050, year(last_day.last_claim_date) + 20), 1, 1) as open_end
    from {{ source('source_settings', 'source_settings') }} as settings
    cross join last_day
),

people as not materialized (
    select person_id, death_date from {{ ref('people_read') }}
    where drop_reason is null
),

-- Each span is stretched to overlap one that starts after a gap of max_gap_days.
spans as (
    select
        enrolment.person_id,
        enrolment.start_date,
        greatest(least(enrolment.end_date, settings.open_end), enrolment.start_date)
        + settings.max_gap_days + 2 as stop_date
    from {{ ref('stg_enrolment') }} as enrolment
    inner join people on enrolment.person_id = people.person_id
    cross join settings
    where
        enrolment.drop_reason is null
        and (people.death_date is null or enrolment.start_date <= people.death_date)
),

merged as (
    {{ merge_spans('spans', 'person_id') }}
),

periods as (
    select
        merged.person_id,
        merged.start_date,
        merged.stop_date - settings.max_gap_days - 2 as stated_end,
        case
            when stated_end >= settings.open_end
                then greatest(settings.last_claim_date, merged.start_date)
        end as assumed_end
    from merged
    cross join settings
)

select
    periods.person_id,
    periods.start_date,
    least(periods.stated_end, people.death_date) as end_date,
    periods.assumed_end
from periods
inner join people on periods.person_id = people.person_id
