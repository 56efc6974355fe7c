with members as (
    select members.*, code_sets.role, code_sets.is_built_in
    from {{ ref('code_set_members') }} as members
    inner join {{ source('study', 'code_sets') }} as code_sets
        on members.code_set_id = code_sets.code_set_id
)

select distinct controls.code_set_id
from members as controls
inner join members as studied
    on controls.domain = studied.domain and controls.code_id = studied.code_id
where controls.is_built_in and studied.role in ('disease', 'outcome', 'exclusion')
