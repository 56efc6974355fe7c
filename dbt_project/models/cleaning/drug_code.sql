with recursive written as (
    select
        ndc as written_ndc,
        concept_id,
        replace({{ clean_id('ndc') }}, ',', '') as code,
        sum(n_rows)::bigint as n_rows,
        row_number() over (order by ndc, concept_id) as code_id
    from {{ ref('fills_read') }}
    group by ndc, concept_id
),

ingredients as not materialized (
    select * from {{ ref('stg_vocabulary__ingredients') }}
),

-- Ten bare digits lack a zero in one of three places.
readings as (
    select
        code_id,
        unnest(
            case
                when regexp_full_match(code, '\d{10}')
                    then ['0' || code, code[:5] || '0' || code[6:], code[:9] || '0' || code[10:]]
                else [{{ ndc11('code') }}]
            end
        ) as ndc
    from written
    -- A short number beside an OMOP concept is a code of another system.
    where concept_id = 0 or length(code) > 8
),

known_readings as (
    select readings.code_id, products.*
    from readings
    inner join {{ ref('stg_vocabulary__products') }} as products on readings.ndc = products.ndc
    qualify count(distinct products.ndc) over (partition by readings.code_id) = 1
),

-- From each product's concept to its ingredients. An OMOP source's own concept comes first.
reached as (
    select code_id, 0 as priority, concept_id from written
    where concept_id != 0
    union
    select code_id, priority, concept_id from known_readings
    where concept_id is not null
    union
    select reached.code_id, reached.priority, links.next_concept_id as concept_id
    from reached
    inner join {{ ref('stg_vocabulary__drug_links') }} as links
        on reached.concept_id = links.concept_id
),

concept_names as (
    select concept_id, concept_name, vocabulary_id from {{ source('vocabulary', 'concept') }}
    union all
    select -rxcui as concept_id, str as concept_name, 'RxNorm' as vocabulary_id
    from {{ source('vocabulary', 'rxnconso') }}
    where sab = 'RXNORM'
),

products as (
    select distinct reached.code_id, concept_names.*
    from reached
    inner join concept_names on reached.concept_id = concept_names.concept_id
    anti join ingredients on reached.concept_id = ingredients.concept_id
),

linked as (
    select reached.code_id, reached.priority, ingredients.ingredient_id, ingredients.ingredient_name
    from reached
    inner join ingredients on reached.concept_id = ingredients.concept_id
    union all
    select
        known_readings.code_id,
        known_readings.priority,
        ingredients.ingredient_id,
        ingredients.ingredient_name
    from known_readings
    inner join ingredients on known_readings.own_id = ingredients.own_id
    where ingredients.priority = 1
),

-- Where a cut-down vocabulary has no link, RxNorm's product names still spell out the ingredients.
spelled as (
    select distinct
        products.code_id,
        unnest(
            regexp_extract_all(
                lower(products.concept_name),
                '(?:^(?:.*?\d (?:ml|hr|day|actuat) )?|\(| / )(?:[\d.]+ (?:ml|hr|day|actuat) )?'
                || '([a-z][^/({]*?) [\d.]+ (?:mg|unt|meq|ml|%)',
                1
            )
        ) as spelling
    from products
    anti join linked on products.code_id = linked.code_id
    where products.vocabulary_id like 'RxNorm%'
),

unsalted as (
    select
        spelled.*,
        regexp_replace(spelled.spelling, salts.suffix, '') as parent,
        if(regexp_matches(parent, salts.no_drug_alone), spelled.spelling, parent) as base_name
    from spelled
    cross join {{ source('drug_names', 'salts') }} as salts
),

found as (
    select * from linked
    union all
    select
        unsalted.code_id,
        9 as priority,
        coalesce(exact.ingredient_id, base.ingredient_id, 'name:' || unsalted.base_name)
            as ingredient_id,
        coalesce(exact.ingredient_name, base.ingredient_name, unsalted.base_name) as ingredient_name
    from unsalted
    left join ingredients as exact on unsalted.spelling = lower(exact.ingredient_name)
    left join ingredients as base on unsalted.base_name = lower(base.ingredient_name)
),

best as (
    select distinct * from found
    qualify priority = min(priority) over (partition by code_id)
),

details as (
    select
        code_id,
        min(ndc) as ndc,
        max(concept_id) as concept_id,
        bool_or({{ acts_locally('route') }}) as is_local,
        min(atc_code) as atc_code
    from (
        select code_id, ndc, concept_id, route, atc_code from known_readings
        union all by name
        select code_id, concept_name as route from products
    ) as descriptions
    group by code_id
)

select
    written.written_ndc as ndc,
    written.concept_id,
    -- The same for every spelling of one NDC.
    dense_rank() over (
        order by written.concept_id, coalesce(details.ndc, {{ ndc11('written.code') }})
    )::integer as product_id,
    best.ingredient_id,
    best.ingredient_name,
    not coalesce(details.is_local, false) as is_systemic,
    details.atc_code,
    coalesce(nullif(written.concept_id, 0), details.concept_id) as product_concept_id,
    best.priority = 9 as is_mapped_by_name,
    written.n_rows
from best
inner join written on best.code_id = written.code_id
left join details on best.code_id = details.code_id
