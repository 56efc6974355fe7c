with claims as not materialized (
    select
        criteria.* replace (members.code_set_id as code_set_id),
        events.person_id,
        events.event_date,
        events.is_primary is not false or not criteria.is_primary_only as is_in_position,
        events.domain = 'death'
        or (events.is_inpatient and criteria.inpatient_suffices and is_in_position) as suffices,
        is_in_position
        and (events.is_inpatient is not false or not criteria.is_inpatient_only) as is_in_setting
    from {{ ref('cohort_events') }} as events
    inner join {{ ref('code_set_members') }} as members
        on events.domain = members.domain and events.code_id = members.code_id
    inner join {{ ref('checked_criteria') }} as criteria
        on members.criterion_id = criteria.criterion_id
    where {{ is_within_limits('events.value', 'criteria') }}
),

claim_days as (
    select
        code_set_id,
        tally_id,
        person_id,
        event_date,
        min_claims,
        min_days_apart,
        max_days_apart,
        bool_or(suffices) as suffices,
        bool_or(is_in_setting) as is_in_setting
    from claims
    where min_claims > 1
    group by all
),

repeated as (
    select
        *,
        lag(event_date, min_claims - 1) over (
            partition by code_set_id, tally_id, person_id order by event_date
        ) as has_enough_from,
        max(event_date) over (
            partition by code_set_id, tally_id, person_id order by event_date - date '1970-01-01'
            range between unbounded preceding and min_days_apart preceding
        ) as is_long_enough_from
    from claim_days
    where is_in_setting
),

-- The latest day from which the claims up to this one are enough, and far enough apart.
spans as (
    select
        *,
        case
            when has_enough_from <= is_long_enough_from then has_enough_from
            when is_long_enough_from < has_enough_from then is_long_enough_from
        end as span_start
    from repeated
),

confirmed as (
    select code_set_id, person_id, event_date, if(is_in_setting, event_date, null) as confirms_date
    from claims
    where min_claims = 1
    union all
    select code_set_id, person_id, event_date, null as confirms_date
    from claim_days
    where not is_in_setting
    union all
    select
        code_set_id,
        person_id,
        event_date,
        case
            when suffices then event_date
            when max_days_apart is null or event_date - span_start <= max_days_apart then span_start
        end as confirms_date
    from spans
)

select code_set_id, person_id, event_date, max(confirms_date) as confirms_date from confirmed
group by all
