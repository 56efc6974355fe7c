with definitions as (
    select * from {{ ref('covariate_definitions') }}
),

-- Censoring weights need what is recorded during follow-up too.
spans as (
    select
        index_dates.person_id,
        min(index_dates.index_date) filter (where settings.follow_up = 'on_treatment')
            as followed_from,
        max(index_dates.index_date + if(
            settings.follow_up = 'on_treatment', index_dates.follow_up_days, 0
        )) as last_date
    from {{ ref('index_dates') }} as index_dates
    cross join {{ source('study', 'cohort_settings') }} as settings
    group by all
),

-- Codes are looked up once each here, not once per claim.
grouped_codes as materialized (
    select codes.domain, codes.code_id, definitions.covariate_id
    from {{ ref('covariate_codes') }} as codes
    inner join definitions
        on
            codes.group_id = definitions.code
            and if(codes.domain = 'drug', 'ingredient', codes.domain) = definitions.domain
    where not codes.is_left_out
),

sets_with_drugs as (
    select members.code_set_id
    from {{ ref('code_set_members') }} as members
    inner join {{ ref('event_codes') }} as codes
        on members.domain = codes.domain and members.code_id = codes.code_id
    -- A procedure that gives a drug is in no covariate group.
    where codes.domain = 'drug' or (codes.domain = 'procedure' and codes.group_id is null)
),

-- A set that holds a drug counts from the day after, or the index fill would give the arm away.
custom_sets as materialized (
    select
        covariate_id,
        try_cast(replace(code, 'code_set:', '') as integer) as code_set_id,
        (code_set_id in (select drug_sets.code_set_id from sets_with_drugs as drug_sets))::integer
            as delay_days
    from definitions
    where domain = 'custom'
),

results as (
    select person_id, event_date, covariate_id from {{ ref('last_results') }}
    union all
    select events.person_id, events.event_date, definitions.covariate_id
    from {{ ref('cohort_events') }} as events
    inner join spans
        on events.person_id = spans.person_id and events.event_date > spans.followed_from
    inner join {{ ref('result_levels') }} as levels
        on events.code_id = levels.code_id and events.value >= levels.lowest_value
    inner join definitions on levels.code = definitions.code
    where events.domain = 'measurement'
),

events as (
    select events.person_id, events.event_date, grouped_codes.covariate_id
    from {{ ref('cohort_events') }} as events
    inner join grouped_codes
        on events.domain = grouped_codes.domain and events.code_id = grouped_codes.code_id
    where events.domain != 'measurement'
    union all
    select
        claims.person_id,
        claims.event_date + custom_sets.delay_days as event_date,
        custom_sets.covariate_id
    from {{ ref('code_set_events') }} as claims
    inner join custom_sets on claims.code_set_id = custom_sets.code_set_id
    where claims.confirms_date is not null
    union all
    select person_id, event_date, covariate_id from results
)

select events.person_id, events.event_date, events.covariate_id
from events
inner join spans on events.person_id = spans.person_id and events.event_date <= spans.last_date
