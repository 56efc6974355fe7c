with formats as (
    select
        null::varchar as source_table,
        null::varchar as person_source_value,
        null::integer as year_of_birth,
        null::varchar as sex,
        null::date as death_date
    where false
    {{ union_adapters('people') }}
)

select source_table, person_id, person_source_value, year_of_birth, sex, death_date from formats
