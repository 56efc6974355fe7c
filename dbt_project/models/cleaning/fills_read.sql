with products as (
    select code_id, bool_or(is_mapped_by_name) as is_mapped_by_name
    from {{ ref('drug_code') }}
    group by code_id
),

codes as (
    select distinct code_id, ndc, concept_id, first_date, last_date, is_out_of_date
    from {{ ref('drug_code_readings') }}
),

tally as (
    select
        fills.source_table,
        fills.file_id,
        codes.code_id,
        year(fills.fill_date) as year,
        fills.person_id is not null as has_person_id,
        people.person_id is not null as is_known_person,
        people.drop_reason as person_drop_reason,
        fills.is_reversal,
        fills.is_local,
        count(*) as n_rows,
        count_if(fills.days_supply < {{ min_supply() }}) as n_below_floor,
        count_if(fills.days_supply > {{ max_supply() }} and not fills.has_end_date) as n_above_cap
    from {{ ref('drug_claims') }} as fills
    inner join codes on {{ is_code_of('fills', 'codes') }}
    left join {{ ref('people_read') }} as people on fills.person_id = people.person_id
    group by all
)

select
    tally.source_table,
    tally.file_id,
    tally.code_id,
    codes.ndc,
    codes.concept_id,
    tally.year,
    tally.is_reversal,
    tally.is_local,
    {{ unusable(
        'tally.has_person_id', 'tally.is_known_person', 'tally.person_drop_reason',
        'tally.year is not null'
    ) }} as drop_reason,
    case
        when products.code_id is not null then null
        when codes.is_out_of_date then 'drug code not valid on that date'
        else 'unmapped drug code'
    end as why_unmapped,
    products.is_mapped_by_name,
    tally.n_rows,
    tally.n_below_floor::bigint as n_below_floor,
    tally.n_above_cap::bigint as n_above_cap
from tally
inner join codes on tally.code_id = codes.code_id
left join products on tally.code_id = products.code_id
