with measures as (
    select
        *,
        case
            when measure in ('kept', 'dropped') then 'rows'
            when measure in ('mapped', 'unmapped') then 'codes'
        end as part_of
    from {{ with_run(stored('data_quality')) }}
    -- A rare code could itself point to a person, and so could free text in a column of codes.
    where not (
            measure = 'unmapped_code'
            and (
                {{ is_small('n_rows') }}
                or not regexp_full_match(detail, '\(empty\)|(concept )?[A-Z]?[0-9][0-9A-Z.-]{0,13}')
            )
        )
),

stated_elsewhere as (
    select run_id, n_remaining as n_rows from {{ stored('attrition') }}
    union
    select run_id, n_rows from measures
    where measure = 'unmapped'
),

parts as (
    select
        *,
        part_of is not null
        and {{ is_hidden_part('n_rows', 'run_id, source_table, part_of', 'measure, detail') }}
            as is_hidden_part,
        (run_id, n_rows) in (select (stated.run_id, stated.n_rows) from stated_elsewhere as stated)
            as is_stated_elsewhere,
        sum(case measure when 'unmapped' then n_rows when 'unmapped_code' then -n_rows end)
            over own_table as n_unlisted,
        min(n_rows) filter (where measure = 'unmapped_code') over own_table as n_rarest_listed
    from measures
    window own_table as (partition by run_id, source_table)
),

flagged as (
    select
        *,
        is_hidden_part or {{ is_small('n_rows') }} or case
            -- A part that can be read elsewhere covers for nothing, so the totals go instead.
            when measure in ('read', 'kept')
                then bool_or(is_hidden_part and is_stated_elsewhere and n_rows >= min_cell_count)
                        over (partition by run_id, source_table)
            when measure = 'unmapped_code'
                then n_rows = n_rarest_listed and {{ is_small('n_unlisted') }}
            else false
        end as is_hidden
    from parts
)

select
    run_id,
    source_table,
    measure,
    {{ withheld("is_hidden and measure = 'mapped'", 'detail') }},
    severity,
    {{ withheld('is_hidden', 'n_rows') }}
from flagged
