{{ config(meta={'by_person': True}) }}

with items as (
    select * from {{ source('study', 'code_set_items') }}
),

codes as (
    select * from {{ ref('event_codes') }}
),

item_concepts as (
    select code_set_id, concept_id, is_excluded from items
    union all
    select items.code_set_id, ancestry.descendant_concept_id, items.is_excluded
    from items
    inner join {{ ref('concept_ancestor') }} as ancestry
        on items.concept_id = ancestry.ancestor_concept_id
    where items.includes_descendants
),

matches as (
    select items.code_set_id, codes.domain, codes.code_id, items.is_excluded
    from items
    inner join codes
        -- One band of text holds the range and all that starts with its last code.
        on
            items.first_code <= codes.code
            and codes.code <= items.last_code || if(items.includes_descendants, '~', '')
    -- Not an equality, or DuckDB would join on the version and compare every pair of codes.
    where items.icd_version - codes.icd_version = 0
    union all
    select item_concepts.code_set_id, codes.domain, codes.code_id, item_concepts.is_excluded
    from item_concepts
    inner join codes on item_concepts.concept_id = codes.concept_id
),

members as (
    select code_set_id, domain, code_id
    from matches
    group by all
    having not bool_or(is_excluded)
),

claim_days as (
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
    inner join members on claims.domain = members.domain and claims.code_id = members.code_id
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
