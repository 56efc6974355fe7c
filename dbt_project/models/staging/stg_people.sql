with formats as (
    select
        null::varchar as source_table,
        null::varchar as person_source_value,
        null::integer as year_of_birth,
        null::integer as stated_in_year,
        null::varchar as sex,
        null::date as death_date
    where false
    {{ union_adapters('people') }}
)

select
    source_table,
    person_id,
    person_source_value,
    year_of_birth,
    -- To hide the very old, vendors raise the birth year each year so that the age stays at 90.
    coalesce(stated_in_year - year_of_birth between 89 and 91, false) as may_be_raised,
    sex,
    death_date
from formats
