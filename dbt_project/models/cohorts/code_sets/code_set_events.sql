{{ config(meta={'by_person': True}) }}

with claim_days as (
    select
        members.code_set_id,
        claims.person_id,
        claims.event_date,
        code_sets.min_claims,
        code_sets.min_days_apart,
        code_sets.max_days_apart,
        bool_or(claims.is_inpatient and code_sets.inpatient_suffices) as suffices,
        bool_or(claims.is_inpatient or not code_sets.is_inpatient_only) as is_in_setting
    from {{ ref('events') }} as claims
    inner join {{ ref('code_set_members') }} as members
        on claims.domain = members.domain and claims.code_id = members.code_id
    inner join {{ source('study', 'code_sets') }} as code_sets
        on members.code_set_id = code_sets.code_set_id
    group by all
),

repeated as (
    select
        *,
        lag(event_date, min_claims - 1) over (
            partition by code_set_id, person_id order by event_date
        ) as has_enough_from,
        max(event_date) over (
            partition by code_set_id, person_id order by event_date - date '1970-01-01'
            range between unbounded preceding and min_days_apart preceding
        ) as is_long_enough_from
    from claim_days
    where min_claims > 1 and is_in_setting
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
)

select code_set_id, person_id, event_date, if(is_in_setting, event_date, null) as confirms_date
from claim_days
where min_claims = 1 or not is_in_setting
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
