with runs as (
    select * replace (row_number() over by_kind = 1 as is_latest)
    from {{ stored('runs') }}
    window by_kind as (partition by kind order by run_number desc)
)

{{ published('runs') }}
