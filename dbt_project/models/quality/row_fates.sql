with people as not materialized (
    select * from {{ ref('people_read') }}
),

placed as (
    select source_table, person_id, true as has_date, count(*) as n_rows
    from {{ ref('stg_people') }}
    where source_table is not null
    group by all
    union all by name
    select
        source_table,
        person_id,
        claim_date is not null as has_date,
        drop_reason as own_reason,
        count(*) as n_rows
    from {{ ref('stg_claims') }}
    group by all
    union all by name
    select
        source_table,
        person_id,
        measurement_date is not null as has_date,
        drop_reason as own_reason,
        count(*) as n_rows
    from {{ ref('stg_measurements') }}
    group by all
    union all by name
    select
        enrolment.source_table,
        enrolment.person_id,
        true as has_date,
        coalesce(
            enrolment.drop_reason,
            case when enrolment.start_date > people.death_date then 'starts after death' end
        ) as own_reason,
        count(*) as n_rows
    from {{ ref('stg_enrolment') }} as enrolment
    left join people on enrolment.person_id = people.person_id
    group by all
),

reversed as (
    select
        source_table,
        n_cancelled,
        case when n_fills = 0 then n_reversals else 0 end as n_unpaired,
        n_reversals - n_unpaired as n_paired
    from {{ ref('reversed_fills') }}
),

fates as (
    select
        placed.source_table,
        coalesce(
            {{ unusable(
                'placed.person_id is not null', 'people.person_id is not null',
                'people.drop_reason', 'placed.has_date'
            ) }},
            placed.own_reason
        ) as drop_reason,
        placed.n_rows
    from placed
    left join people on placed.person_id = people.person_id
    union all
    select source_table, coalesce(drop_reason, why_unmapped) as drop_reason, n_rows
    from {{ ref('fills_read') }}
    union all
    select
        source_table,
        unnest(['reversed fill', 'reversal', 'reversal without an original', null]) as drop_reason,
        unnest([n_cancelled, n_paired, n_unpaired, -n_cancelled - n_paired - n_unpaired]) as n_rows
    from reversed
    union all
    select source_table, 'on the other side of the holdout' as drop_reason, n_rows
    from {{ ref('rows_set_aside') }}
)

select source_table, drop_reason, sum(n_rows)::bigint as n_rows
from fates
where source_table is not null
group by source_table, drop_reason
