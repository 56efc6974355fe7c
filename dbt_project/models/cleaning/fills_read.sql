{{ config(meta={'by_person': True, 'sums': ['n_rows', 'n_below_floor', 'n_above_cap']}) }}

with tally as (
    select
        fills.source_table,
        fills.ndc,
        fills.concept_id,
        fills.person_id is not null as has_person_id,
        people.person_id is not null as is_known_person,
        people.drop_reason as person_drop_reason,
        fills.fill_date is not null as has_date,
        fills.is_reversal,
        count(*) as n_rows,
        count_if(fills.days_supply < {{ min_supply() }}) as n_below_floor,
        count_if(fills.days_supply > {{ max_supply() }} and not fills.has_end_date) as n_above_cap
    from {{ ref('stg_fills') }} as fills
    left join {{ ref('people_read') }} as people on fills.person_id = people.person_id
    group by all
)

select
    source_table,
    ndc,
    concept_id,
    is_reversal,
    {{ unusable('has_person_id', 'is_known_person', 'person_drop_reason', 'has_date') }}
        as drop_reason,
    n_rows,
    n_below_floor::bigint as n_below_floor,
    n_above_cap::bigint as n_above_cap
from tally
