with formats as (
    select
        null::varchar as source_table,
        null::date as measurement_date,
        null::varchar as test_code,
        null::varchar as test_name,
        null::integer as concept_id,
        null::double as value,
        null::varchar as unit,
        null::integer as unit_concept_id,
        null::varchar as drop_reason
    where false
    {{ union_adapters('measurements') }}
)

select
    source_table,
    person_id,
    measurement_date,
    -- Never null, so that they join as plain keys.
    coalesce(test_code, '') as test_code,
    coalesce(concept_id, 0) as concept_id,
    coalesce(unit, '') as unit,
    coalesce(unit_concept_id, 0) as unit_concept_id,
    test_name,
    value,
    case
        when drop_reason is not null then drop_reason
        when not coalesce(isfinite(value), false) then 'result is not a number'
        when coalesce(concept_id, 0) = 0 and coalesce(trim(test_code), '') = '' then 'no test'
    end as drop_reason
from formats
