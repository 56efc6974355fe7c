with formats as (
    select
        null::varchar as source_table,
        null::integer as file_id,
        null::date as fill_date,
        null::varchar as ndc,
        null::integer as concept_id,
        null::integer as days_supply,
        null::date as end_date,
        null::tinyint as quantity,
        null::boolean as is_reported,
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
    coalesce(least(days_supply, quantity), 0) < 0 as is_reversal,
    -- An end date takes in the refills, and so comes before the supply. It says nothing where it
    -- repeats the start or the supply, or is a placeholder decades away.
    if(
        end_date is null,
        false,
        coalesce(end_date - fill_date between 1 and 20 * 365, false)
        and coalesce(nullif(days_supply, 0) - (end_date - fill_date) not in (0, 1), true)
        and coalesce(days_supply, 0) >= 0
    ) as has_end_date,
    case
        when days_supply != 0 and not has_end_date then abs(days_supply)
        when end_date > fill_date then (end_date - fill_date + 1)::integer
        else 0
    end as days_supply,
    coalesce(is_reported, false) as is_reported,
    coalesce(is_local, false) as is_local
from formats
