with claim_days as (
    select * from {{ ref('claim_days') }}
),

changes as (
    select start_date as claim_date, 1 as change from {{ ref('enrolment_periods') }}
    union all
    select end_date + 1 as claim_date, -1 as change from {{ ref('enrolment_periods') }}
),

enrolled as (
    select claim_date, sum(sum(change)) over (order by claim_date)::integer as n_enrolled
    from changes
    group by claim_date
),

-- Two years beyond the claims are enough to show that there are no more.
calendar as (
    select
        claim_type,
        min(claim_date) + unnest(range(-730, max(claim_date) - min(claim_date) + 731))::integer
            as claim_date
    from claim_days
    group by claim_type
),

days as (
    select
        calendar.claim_type,
        calendar.claim_date,
        enrolled.n_enrolled,
        coalesce(claim_days.n_claims, 0) as n_claims
    from calendar
    asof inner join enrolled on calendar.claim_date >= enrolled.claim_date
    left join claim_days
        on
            calendar.claim_type = claim_days.claim_type
            and calendar.claim_date = claim_days.claim_date
    where enrolled.n_enrolled > 0
),

-- The usual rate is that of the days which hold the middle 80% of the claims.
marked as (
    select
        *,
        sum(n_claims) over (partition by claim_type) as n_all,
        sum(n_claims) over (partition by claim_type order by claim_date) as n_so_far,
        n_so_far >= 0.1 * n_all and n_so_far - n_claims <= 0.9 * n_all as is_central
    from days
)

select
    claim_type,
    claim_date,
    n_enrolled,
    n_claims,
    n_enrolled * sum(n_claims) filter (where is_central) over one_type
    / sum(n_enrolled) filter (where is_central) over one_type as n_expected
from marked
window one_type as (partition by claim_type)
-- A few dozen people, or about one claim each, say too little of when the data begin and end.
qualify max(n_enrolled) over one_type >= 100 and n_all >= 2 * max(n_enrolled) over one_type
