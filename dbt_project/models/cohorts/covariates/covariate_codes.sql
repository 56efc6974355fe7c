with chosen as (
    select members.domain, members.code_id, code_sets.role
    from {{ ref('code_set_members') }} as members
    inner join {{ source('study', 'code_sets') }} as code_sets
        on members.code_set_id = code_sets.code_set_id
    where code_sets.role in ('covariate', 'excluded_covariate')
)

select
    codes.domain,
    codes.code_id,
    min(codes.code) as code,
    coalesce(codes.group_id, codes.test_id || coalesce(':' || codes.unit, '')) as group_id,
    min(codes.group_name) as group_name,
    codes.unit,
    coalesce(bool_or(chosen.role = 'covariate'), false) as is_named,
    coalesce(bool_or(chosen.role = 'excluded_covariate'), false) as is_left_out
from {{ ref('event_codes') }} as codes
left join chosen on codes.domain = chosen.domain and codes.code_id = chosen.code_id
where coalesce(codes.group_id, codes.test_id) is not null
group by all
