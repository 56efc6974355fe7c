with formats as (
    select
        null::varchar as source_table,
        null::integer as file_id,
        null::date as fill_date,
        null::varchar as ndc,
        null::integer as concept_id,
        null::integer as days_supply,
        null::tinyint as quantity,
        null::boolean as is_local
    where false
    {{ union_adapters('fills') }}
)

select
    source_table,
    file_id,
    person_id,
    fill_date,
    -- Never null, so that they join as plain keys.
    coalesce(ndc, '') as ndc,
    coalesce(concept_id, 0) as concept_id,
    abs(coalesce(days_supply, 0)) as days_supply,
    coalesce(least(days_supply, quantity), 0) < 0 as is_reversal,
    coalesce(is_local, false) as is_local
from formats
