with formats as (
    select null::varchar as person_source_value
    where false
    {{ union_adapters('people', everyone=true) }}
),

people as (
    select
        person_id,
        -- Text ids become person_id by DuckDB's own hash, which may change between its releases.
        -- Zeros come and go at the start of a numeric id.
        ltrim(coalesce(min(person_source_value), person_id::varchar), '0') as stable_id
    from formats
    where
        person_id is not null
        and (select holdout.share > 0 from {{ source('source_settings', 'holdout') }} as holdout)
    group by person_id
)

select people.person_id
from people
cross join {{ source('source_settings', 'holdout') }} as holdout
where
    (('0x' || left(md5(people.stable_id), 8))::ubigint < holdout.share * 2 ** 32)
    != holdout.is_opened
