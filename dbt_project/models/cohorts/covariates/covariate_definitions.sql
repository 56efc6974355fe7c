with definitions as (
    select
        if(codes.domain = 'drug', 2, 0) as block,
        drugs.ingredient_key as place,
        if(codes.domain = 'drug', 'ingredient', codes.domain) as domain,
        codes.group_id as code,
        min(codes.group_name) as name
    from {{ ref('event_codes') }} as codes
    left join {{ ref('classified_ingredients') }} as drugs
        on codes.domain = 'drug' and codes.code = drugs.ingredient_id
    where codes.group_id is not null
    group by all
    union all
    select
        1 as block,
        code_set_id as place,
        'custom' as domain,
        'code_set:' || code_set_id as code,
        name
    from {{ source('study', 'code_sets') }}
    where role = 'covariate'
)

select
    (row_number() over (order by block, domain, place, code) - 1)::integer as covariate_id,
    domain,
    code,
    coalesce(name, code) as name
from definitions
order by covariate_id
