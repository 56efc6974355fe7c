with files as (
    select * from {{ source('loader', 'files') }}
),

fates as (
    select * from {{ ref('row_fates') }}
),

tables as (
    select files.source_table, count(*) as n_files, sum(files.n_rows) as n_read
    from files
    where files.source_table in (select fates.source_table from fates)
    group by files.source_table
),

measures as (
    select
        source_table,
        'read' as measure,
        n_files || case when n_files = 1 then ' file' else ' files' end as detail,
        'info' as severity,
        n_read as n_rows
    from tables
    union all by name
    select
        tables.source_table,
        case when fates.drop_reason is null then 'kept' else 'dropped' end as measure,
        fates.drop_reason as detail,
        case
            when fates.drop_reason is null or fates.n_rows < 0.05 * tables.n_read then 'info'
            when fates.drop_reason in ('not an ICD diagnosis', 'result is not a number') then 'info'
            when fates.drop_reason = 'on the other side of the holdout' then 'info'
            else 'warning'
        end as severity,
        fates.n_rows
    from fates
    inner join tables on fates.source_table = tables.source_table
    union all by name
    select * from {{ ref('drug_measures') }}
    union all by name
    select 'people' as source_table, 'read' as measure, 'info' as severity, count(*) as n_rows
    from {{ ref('people_read') }}
    union all by name
    select
        'people' as source_table,
        case when drop_reason is null then 'kept' else 'dropped' end as measure,
        drop_reason as detail,
        case when drop_reason is null then 'info' else 'warning' end as severity,
        count(*) as n_rows
    from {{ ref('people_read') }}
    group by drop_reason
    union all by name
    select * from {{ ref('observation_measures') }}
    union all by name
    select
        domain as source_table,
        unnest(['mapped', 'unmapped']) as measure,
        unnest([round(100 * n_mapped / n_rows)::integer || '% of codes', null]) as detail,
        unnest(['info', case when n_mapped < 0.9 * n_rows then 'warning' else 'info' end])
            as severity,
        unnest([n_mapped, n_rows - n_mapped]) as n_rows
    from {{ ref('mapping_rates') }}
    union all by name
    select
        domain as source_table,
        'unmapped_code' as measure,
        left(code, 40) as detail,
        'info' as severity,
        n_rows,
        n_people as n_rows_people
    from {{ ref('unmapped_codes') }}
    union all by name
    select
        domain as source_table,
        'empty_years' as measure,
        'people are enrolled, but no claim is dated, in '
        || array_to_string(list(year order by year)[:10], ', ') || ': is a file missing?' as detail,
        'warning' as severity
    from {{ ref('years_without_claims') }}
    group by domain
    union all by name
    select
        'files' as source_table,
        if(role = 'ignored', 'not_needed', 'not_read') as measure,
        name || ': ' || why_not_read as detail,
        if(role = 'ignored', 'info', 'warning') as severity
    from files
    where source_table is null
)

select source_table, measure, detail, severity, n_rows::bigint as n_rows, n_rows_people
from measures
where
    n_rows > 0
    or source_table = 'files'
    or measure in ('empty_years', 'unmapped_years', 'death_competes', 'death_does_not_compete')
order by
    source_table asc,
    list_position(['read', 'kept', 'dropped', 'adjusted', 'mapped', 'unmapped'], measure) asc,
    measure asc,
    n_rows desc,
    detail asc
