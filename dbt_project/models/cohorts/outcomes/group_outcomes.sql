{{ config(materialized='view') }}

with events as (
    select outcome_id, count(distinct person_id) as n_people_with_event
    from {{ ref('outcomes') }}
    where event_day > 0
    group by all
),

shared as (
    select distinct own.code_set_id, code_sets.code_set_id as other_id, code_sets.role
    from {{ ref('code_set_members') }} as own
    inner join {{ ref('code_set_members') }} as others
        on own.domain = others.domain and own.code_id = others.code_id
    inner join {{ source('study', 'code_sets') }} as code_sets
        on others.code_set_id = code_sets.code_set_id
),

-- Myocardial infarction shares codes with coronary disease, and is still an outcome of it.
disease_groups as (
    select claims.code_set_id
    from {{ ref('code_set_events') }} as claims
    semi join shared on claims.code_set_id = shared.code_set_id and shared.role = 'disease'
    inner join {{ ref('disease_cohort') }} as cohort
        on claims.person_id = cohort.person_id and claims.event_date <= cohort.first_diagnosis_date
    group by all
    having 2 * count(distinct claims.person_id) > (select count(*) from {{ ref('disease_cohort') }})
)

select
    diagnosis_groups.code_set_id as outcome_id,
    diagnosis_groups.name as outcome,
    diagnosis_groups.group_id,
    coalesce(events.n_people_with_event, 0) as n_people_with_event,
    case
        when disease_groups.code_set_id is not null then 'is_the_disease'
        when coalesce(events.n_people_with_event, 0) < code_sets.min_events then 'too_few_events'
    end as left_out_because,
    array(
        select shared.other_id from shared
        where shared.code_set_id = diagnosis_groups.code_set_id and shared.role = 'negative_control'
        order by shared.other_id
    ) as overlapping_controls
from {{ ref('diagnosis_groups') }} as diagnosis_groups
inner join {{ source('study', 'code_sets') }} as code_sets on code_sets.is_all
left join events on diagnosis_groups.code_set_id = events.outcome_id
left join disease_groups on diagnosis_groups.code_set_id = disease_groups.code_set_id
