with gaps as (
    select * from {{ ref('data_gaps') }}
),

bounds as (
    select
        max(last_date + 1) filter (where kind = 'before_data') as start_date,
        min(first_date - 1) filter (where kind = 'after_data') as end_date,
        string_agg(reason, ' and ' order by kind desc) filter (where kind != 'missing_year')
            as reasons
    from gaps
),

starts as (
    select start_date from bounds
    union
    select gaps.last_date + 1 as start_date
    from gaps
    cross join bounds
    where gaps.kind = 'missing_year' and coalesce(bounds.start_date <= gaps.last_date, true)
),

stretches as (
    select starts.start_date, least(min(gaps.first_date) - 1, bounds.end_date) as end_date
    from starts
    cross join bounds
    left join gaps
        on gaps.kind = 'missing_year' and coalesce(starts.start_date <= gaps.last_date, true)
    group by starts.start_date, bounds.end_date
)

select stretches.*
from stretches
cross join bounds
where if(
        bounds.start_date > bounds.end_date,
        error(format(
            'study.yml: source: the data begin on {} but end on {} ({}); add the missing files, '
            || 'or set source.data_from and source.data_to',
            bounds.start_date, bounds.end_date, bounds.reasons
        )),
        coalesce(stretches.start_date <= stretches.end_date, true)
    )
