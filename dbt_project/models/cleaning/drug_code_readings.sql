with written as (
    select
        ndc as written_ndc,
        concept_id,
        regexp_replace({{ clean_id('ndc') }}, '[,\s\x{a0}"'']', '', 'g') as code,
        count(*) as n_rows,
        min(fill_date) as first_fill,
        max(fill_date) as last_fill,
        row_number() over (order by ndc, concept_id) as written_id
    from {{ ref('drug_claims') }}
    group by ndc, concept_id
),

products as (
    select * from {{ ref('stg_vocabulary__products') }}
),

-- A short number beside an OMOP concept is a code of another system.
possible_ndcs as (
    select * from written
    where concept_id = 0 or length(code) > 8
),

-- Ten bare digits lack a zero in one of three places.
packages as (
    select
        written_id,
        unnest(
            case
                when regexp_full_match(code, '\d{10}')
                    then ['0' || code, code[:5] || '0' || code[6:], code[:9] || '0' || code[10:]]
                else [{{ ndc11('code') }}]
            end
        ) as ndc
    from possible_ndcs
),

-- The first nine digits of an NDC name the product, and the last two its package.
readings as (
    select written_id, ndc, 1 as looseness from packages
    union all
    select
        written_id,
        if(contains(code, '-'), left({{ ndc11("(code || '-0')") }}, 9), code) as ndc,
        2 as looseness
    from possible_ndcs
    where regexp_full_match(code, '\d{9}|\d{4,5}-\d{3,4}')
    union all
    select written_id, left(ndc, 9) as ndc, 3 as looseness from packages
    where regexp_full_match(ndc, '\d{11}')
),

matches as (
    select readings.written_id, readings.looseness, products.*
    from readings
    inner join products on readings.ndc = products.ndc
    union all
    select written.written_id, 0 as looseness, products.*
    from written
    inner join products on written.concept_id = products.concept_id
),

changes as (
    select written_id, unnest([valid_from, valid_to + 1]) as change_date from matches
),

period_starts as (
    select written_id, first_fill as start_date, date '-infinity' as first_date from written
    union
    select changes.written_id, changes.change_date as start_date, changes.change_date as first_date
    from changes
    inner join written on changes.written_id = written.written_id
    where changes.change_date > written.first_fill and changes.change_date <= written.last_fill
),

periods as (
    select
        *,
        row_number() over (order by written_id, first_date) as code_id,
        coalesce(
            lead(first_date) over (partition by written_id order by first_date) - 1, date 'infinity'
        ) as last_date
    from period_starts
),

valid_matches as (
    select periods.code_id, matches.*
    from periods
    inner join matches on periods.written_id = matches.written_id
    where (periods.start_date < matches.valid_from or periods.start_date > matches.valid_to)
        is not true
    qualify matches.looseness = min(matches.looseness) over (partition by periods.code_id)
),

sole_matches as (
    select * from valid_matches
    qualify count(distinct ndc) over (partition by code_id) = 1
),

matched as (
    select written_id, min(looseness) = 0 as has_code_as_concept from matches
    group by written_id
)

select
    periods.code_id,
    written.written_ndc as ndc,
    written.concept_id,
    periods.first_date,
    periods.last_date,
    written.n_rows,
    coalesce(sole_matches.ndc, {{ ndc11('written.code') }}) as clean_ndc,
    -- A concept that stands for an NDC means no more than that NDC does on the day.
    if(matched.has_code_as_concept, null, nullif(written.concept_id, 0)) as own_concept_id,
    matched.written_id is not null
    and periods.code_id not in (select valid_matches.code_id from valid_matches) as is_out_of_date,
    sole_matches.priority,
    sole_matches.concept_id as product_concept_id,
    sole_matches.own_id,
    sole_matches.spelling,
    sole_matches.route,
    sole_matches.atc_code
from periods
inner join written on periods.written_id = written.written_id
left join matched on periods.written_id = matched.written_id
left join sole_matches on periods.code_id = sole_matches.code_id
