{% set is_in_follow_up -%}
    claims.confirms_date > index_dates.index_date
    and claims.event_date <= index_dates.index_date + index_dates.follow_up_days
{%- endset %}

with settings as (
    select * from {{ source('study', 'cohort_settings') }}
),

claims as not materialized (
    select events.*, definitions.lag_days, definitions.excludes_prior
    from {{ ref('code_set_events') }} as events
    inner join {{ ref('outcome_definitions') }} as definitions
        on events.code_set_id = definitions.outcome_id
),

-- Anyone with a claim by the index date is left out, so only first claims and first events matter.
first_claims as (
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
),

first_events as (
    select
        index_dates.index_id,
        claims.code_set_id as outcome_id,
        index_dates.person_id,
        claims.lag_days,
        claims.first_claim_date <= index_dates.index_date as is_prior,
        (claims.event_date - index_dates.index_date)::integer as first_day
    from first_claims as claims
    inner join {{ ref('index_dates') }} as index_dates on claims.person_id = index_dates.person_id
    where claims.first_claim_date <= index_dates.index_date or ({{ is_in_follow_up }})
    union all
    -- Where those people are kept, every claim is needed.
    select
        index_dates.index_id,
        claims.code_set_id as outcome_id,
        index_dates.person_id,
        claims.lag_days,
        false as is_prior,
        min(claims.event_date - index_dates.index_date)::integer as first_day
    from claims
    inner join {{ ref('index_dates') }} as index_dates on claims.person_id = index_dates.person_id
    where not claims.excludes_prior and {{ is_in_follow_up }}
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
