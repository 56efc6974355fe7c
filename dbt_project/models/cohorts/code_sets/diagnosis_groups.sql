{{ config(materialized='view') }}

with recorded as (
    select
        criteria.criterion_id,
        codes.group_id,
        min(codes.group_name) as group_name,
        list(codes.condition_code_id) as code_ids
    from {{ source('study', 'code_sets') }} as code_sets
    inner join {{ source('study', 'criteria') }} as criteria
        on code_sets.code_set_id = criteria.code_set_id
    inner join {{ ref('condition_code') }} as codes on codes.group_id is not null
    where code_sets.is_all
    group by all
)

select
    (
        (select max(code_sets.code_set_id) from {{ source('study', 'code_sets') }} as code_sets)
        + row_number() over (order by group_id)
    )::integer as code_set_id,
    criterion_id,
    group_id,
    -- Results tell outcomes apart by name, and two concepts can share one.
    if(
        count(*) over (partition by lower(group_name)) = 1,
        group_name,
        group_name || ' (' || group_id || ')'
    ) as name,
    code_ids
from recorded
