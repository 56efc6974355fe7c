-- Diagnosis groups are left out: nobody is counted or chosen by them.
with members as (
    select members.*, criteria.above, criteria.below
    from {{ ref('code_set_members') }} as members
    inner join {{ ref('checked_criteria') }} as criteria
        on
            members.criterion_id = criteria.criterion_id
            and members.code_set_id = criteria.code_set_id
)

select distinct members.code_set_id, events.person_id
from ({{ events_of(ref('person'), codes='members') }}) as events
inner join members on events.domain = members.domain and events.code_id = members.code_id
where {{ is_within_limits('events.value', 'members') }}
