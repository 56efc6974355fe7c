with tests as (
    select distinct
        criteria.code_set_id,
        criteria.criterion_id,
        {{ clean_unit('criteria.unit') }} as wanted_unit,
        codes.code_id,
        codes.code,
        codes.unit,
        codes.n_results
    from {{ source('study', 'criteria') }} as criteria
    inner join {{ ref('item_codes') }} as items on criteria.criterion_id = items.criterion_id
    inner join {{ ref('event_codes') }} as codes
        on items.domain = codes.domain and items.code_id = codes.code_id
    where
        codes.domain = 'measurement'
        and (criteria.unit is not null or coalesce(criteria.above, criteria.below) is not null)
),

units as (
    select
        code_set_id,
        criterion_id,
        wanted_unit,
        unit,
        list(distinct code_id) as code_ids,
        sum(n_results) / sum(sum(n_results)) over (partition by criterion_id) as share,
        -- A test that never states its unit cannot be checked.
        unit is null or coalesce(unit = wanted_unit, share >= 0.95) as is_used
    from tests
    group by code_set_id, criterion_id, wanted_unit, unit
),

checked as (
    select
        *,
        bool_or(is_used) over same_criterion as has_unit,
        string_agg(unit, ', ' order by unit) over same_criterion as found_units
    from units
    window same_criterion as (partition by criterion_id)
)

select
    checked.code_set_id,
    checked.criterion_id,
    checked.unit,
    unnest(checked.code_ids) as code_id,
    if(checked.has_unit, checked.is_used, error(format(
        'study.yml: {}: its results are in {}; set its `unit` to the one that its limits are in',
        code_sets.name, left(checked.found_units, 100)
    ))) as is_used
from checked
inner join {{ source('study', 'code_sets') }} as code_sets
    on checked.code_set_id = code_sets.code_set_id
