with settings as (
    select * from {{ source('source_settings', 'source_settings') }}
),

-- Time is empty but for strays if it has under a twentieth of the expected claims. Emptiness is 1
-- where ten more than that were expected, which is too many for chance.
days as (
    select *, (n_expected - 20 * n_claims) / 10 as emptiness
    from {{ ref('claim_rates') }}
),

-- From each end inwards, emptiness adds up until the claims begin.
inwards as (
    select
        days.claim_type,
        sides.side,
        days.claim_date,
        sum(days.emptiness) over so_far as emptiness,
        sum(days.n_claims) over so_far / sum(days.n_claims) over whole as share_of_claims,
        -- Where claims are rare, an end that they merely taper off to may be how people behave.
        365 * days.n_expected / days.n_enrolled >= 3
        or 2 * sum(days.n_claims) over next_weeks >= sum(days.n_expected) over next_weeks
            as is_sharp,
        month(days.claim_date + sides.step) != month(days.claim_date) as completes_month
    from days
    cross join (values ('start', 1), ('end', -1)) as sides (side, step)
    window
        whole as (partition by days.claim_type, sides.side),
        so_far as (whole order by sides.step * (days.claim_date - date '1970-01-01')),
        next_weeks as (so_far rows between 1 following and 60 following)
),

empty_ends as (
    select
        claim_type,
        side,
        -- Deliveries are cut at the turn of a month, unless the claims clearly say otherwise.
        first(claim_date order by emptiness + completes_month::integer desc, claim_date asc)
            as edge_date,
        arg_max(share_of_claims, emptiness) as share_of_strays
    from inwards
    group by claim_type, side
    having max(emptiness) > 1 and share_of_strays <= 0.05 and arg_max(is_sharp, emptiness)
),

ends as (
    select
        'before_data' as kind,
        'no ' || empty_ends.claim_type || ' claims' as reason,
        null::date as first_date,
        empty_ends.edge_date as last_date
    from empty_ends
    cross join settings
    where empty_ends.side = 'start' and settings.data_from is null
    union all by name
    select
        'after_data' as kind,
        'no ' || empty_ends.claim_type || ' claims' as reason,
        empty_ends.edge_date as first_date
    from empty_ends
    cross join settings
    where empty_ends.side = 'end' and settings.data_to is null
    union all by name
    select 'before_data' as kind, 'source.data_from' as reason, data_from - 1 as last_date
    from settings
    where data_from is not null
    union all by name
    select 'after_data' as kind, 'source.data_to' as reason, data_to + 1 as first_date
    from settings
    where data_to is not null
),

years as (
    select
        claim_type,
        year(claim_date) as year,
        sum(emptiness) > 1 and max(n_enrolled) >= 50 as is_empty,
        count(distinct month(claim_date)) filter (where n_claims > 0) >= 6 and not is_empty
            as is_full
    from days
    group by claim_type, year(claim_date)
),

-- An empty year between full ones is a file that was left out.
missing_years as (
    select
        'missing_year' as kind,
        'no ' || years.claim_type || ' claims' as reason,
        make_date(years.year, 1, 1) as first_date,
        make_date(years.year, 12, 31) as last_date
    from years
    cross join settings
    where settings.data_from is null or settings.data_to is null
    window full_years as (partition by years.claim_type)
    qualify
        years.is_empty
        and years.year > min(if(years.is_full, years.year, null)) over full_years
        and years.year < max(if(years.is_full, years.year, null)) over full_years
)

select * from ends
qualify
    row_number() over (partition by kind order by last_date desc, first_date asc, reason asc) = 1
union all
select * from missing_years
qualify row_number() over (partition by first_date order by reason) = 1
