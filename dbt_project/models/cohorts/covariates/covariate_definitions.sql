with definitions as (
    select
        if(codes.domain = 'drug', 2, 0) as block,
        drugs.ingredient_key as place,
        if(codes.domain = 'drug', 'ingredient', codes.domain) as domain,
        codes.group_id as code,
        min(codes.group_name) as name
    from {{ ref('covariate_codes') }} as codes
    left join {{ ref('classified_ingredients') }} as drugs
        on codes.domain = 'drug' and codes.code = drugs.ingredient_id
    -- A drug is defined even if it is left out, since it can still be an exposure.
    where codes.domain != 'measurement' and (codes.domain = 'drug' or not codes.is_left_out)
    group by all
    union all
    select
        if(domain = 'custom', 1, 0) as block,
        row_number() over (order by code_id, lowest_value) as place,
        domain,
        code,
        name
    from {{ ref('result_levels') }}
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
