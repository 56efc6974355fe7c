with runs as (
    select * replace (row_number() over by_kind = 1 and kind != 'one_drug' as is_latest)
    from {{ stored('runs') }}
    window by_kind as (partition by kind order by run_number desc)
),

-- Stored format 1 had no round_to. Its runs take the default.
with_stricter_limits as (
    select
        runs.* exclude (min_cell_count, round_to),
        greatest(runs.min_cell_count, present.min_cell_count) as min_cell_count,
        greatest(coalesce(runs.round_to, if(runs.min_cell_count > 1, 5, 1)), present.round_to)
            as round_to
    from runs
    left join {{ source('publishing', 'settings') }} as present on true
)

{{ declared_columns('with_stricter_limits') }}
