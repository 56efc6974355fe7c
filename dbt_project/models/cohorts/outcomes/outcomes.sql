with settings as (
    select * from {{ source('study', 'cohort_settings') }}
),

claims as (
    select events.*, definitions.lag_days, definitions.excludes_prior
    from {{ ref('code_set_events') }} as events
    inner join {{ ref('outcome_definitions') }} as definitions
        on events.code_set_id = definitions.outcome_id
),

-- Anyone with a claim by the index date is left out, so only first claims and first events matter.
-- Where those people are kept, every claim is needed.
candidate_events as (
    select
        claims.code_set_id,
        claims.person_id,
        claims.lag_days,
        min(claims.event_date) as first_claim_date,
        min(claims.confirms_date) as confirms_date,
        min(claims.event_date) filter (claims.confirms_date is not null) as event_date
    from claims
    where claims.excludes_prior
    group by all
    union all
    select
        claims.code_set_id,
        claims.person_id,
        claims.lag_days,
        null as first_claim_date,
        claims.confirms_date,
        claims.event_date
    from claims
    where not claims.excludes_prior
),

first_events as (
    select
        index_dates.index_id,
        candidate_events.code_set_id as outcome_id,
        index_dates.person_id,
        candidate_events.lag_days,
        coalesce(bool_or(candidate_events.first_claim_date <= index_dates.index_date), false)
            as is_prior,
        min(candidate_events.event_date - index_dates.index_date)::integer as first_day
    from candidate_events
    inner join {{ ref('index_dates') }} as index_dates
        on candidate_events.person_id = index_dates.person_id
    where
        candidate_events.first_claim_date <= index_dates.index_date
        or (
            candidate_events.confirms_date > index_dates.index_date
            and candidate_events.event_date <= index_dates.index_date + index_dates.follow_up_days
        )
    group by all
)

select
    first_events.index_id,
    first_events.outcome_id,
    first_events.person_id,
    first_events.is_prior,
    case
        when first_events.is_prior then null
        when first_events.first_day <= first_events.lag_days then -1
        else first_events.first_day
    end as event_day,
    case
        when first_events.is_prior then null
        when first_events.first_day <= greatest(first_events.lag_days, settings.challenge_lag_days)
            then -1
        else first_events.first_day
    end as lagged_event_day
from first_events
cross join settings
