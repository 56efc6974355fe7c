with fills as (
    select * from {{ ref('fills_read') }}
    where drop_reason is null and not is_reversal
),

mapped_fills as (
    select * from fills
    where why_unmapped is null
),

products as (
    select distinct product_id, ingredient_id from {{ ref('drug_code') }}
),

-- Where only some of a day's fills were reversed, the reversed ones look like duplicates.
partly_reversed as (
    select coalesce(sum(reversed.n_cancelled), 0) as n_rows
    from {{ ref('reversed_fills') }} as reversed
    inner join products on reversed.product_id = products.product_id
    semi join {{ ref('studied_people') }} as people on reversed.person_id = people.person_id
    where not reversed.is_cancelled
),

years as (
    select
        year,
        sum(n_rows) as n_fills,
        coalesce(sum(n_rows) filter (where why_unmapped is null), 0) / n_fills as share
    from fills
    where source_table is not null
    group by year
    having n_fills >= 20
),

-- Five points below a later year, and by more than three standard errors.
poor_years as (
    select earlier.year, earlier.share, max(later.share) as later_share
    from years as earlier
    inner join years as later on earlier.year < later.year
    where later.share - earlier.share > greatest(
            0.05,
            3 * sqrt(
                earlier.share * (1 - earlier.share) / earlier.n_fills
                + later.share * (1 - later.share) / later.n_fills
            )
        )
    group by earlier.year, earlier.share
)

select
    source_table,
    'adjusted' as measure,
    unnest([
        'days of supply empty or 0: counted as {{ min_supply() }}',
        'days of supply over {{ max_supply() }}: counted as {{ max_supply() }}',
        'ingredients taken from the product''s name'
    ]) as detail,
    unnest(['info', 'info', 'warning']) as severity,
    unnest([sum(n_below_floor), sum(n_above_cap), sum(n_rows) filter (where is_mapped_by_name)])
        as n_rows
from mapped_fills
where source_table is not null
group by source_table
union all by name
select
    'drugs' as source_table,
    'administered' as measure,
    'drugs billed on medical claims by their HCPCS code, each counted as one day''s supply'
        as detail,
    'info' as severity,
    sum(n_rows) as n_rows
from mapped_fills
where mapped_fills.source_table is null
union all by name
select
    'drugs' as source_table,
    'merged' as measure,
    'duplicates of a person''s ingredient and day, counted once' || if(
        (select count(*) from {{ ref('studied_people') }})
        < (select count(*) from {{ ref('person') }}),
        ' (among people with a record of the disease)',
        ''
    ) as detail,
    'info' as severity,
    count(*) - (select partly_reversed.n_rows from partly_reversed) as n_rows
from {{ ref('refill_runs') }}
where is_duplicate
union all by name
select
    'drugs' as source_table,
    'unmapped_years' as measure,
    format(
        'fewer fills map in {} (as few as {:.0f}%) than later ({:.0f}%), so earlier users look '
        || 'new: add a vocabulary that has retired NDCs, such as Athena or RED BOOK',
        string_agg(year::varchar, ', ' order by year),
        100 * min(share),
        100 * max(later_share)
    ) as detail,
    'warning' as severity
from poor_years
having count(*) > 0
