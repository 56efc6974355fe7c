with formats as (
    select
        null::varchar as source_table,
        null::date as start_date,
        null::date as end_date,
        null::boolean as lacks_mental_health_claims,
        null::varchar as drop_reason
    where false
    {{ union_adapters('enrolment') }}
)

select
    source_table,
    person_id,
    start_date,
    end_date,
    coalesce(
        drop_reason,
        case
            when start_date is null then 'no valid date'
            when end_date < start_date then 'ends before it starts'
            when
                lacks_mental_health_claims
                and (select needs.is_needed from {{ ref('stg_mental_health_need') }} as needs)
                then 'mental-health claims not captured'
        end
    ) as drop_reason
from formats
