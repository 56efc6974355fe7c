with recursive readings as not materialized (
    select * from {{ ref('drug_code_readings') }}
),

ingredients as not materialized (
    select * from {{ ref('stg_vocabulary__ingredients') }}
),

-- From each product's concept to its ingredients. An OMOP source's own concept comes first.
reached as (
    select code_id, 0 as priority, own_concept_id as concept_id from readings
    where own_concept_id is not null
    union
    select code_id, priority, product_concept_id as concept_id from readings
    where product_concept_id is not null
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
        readings.code_id,
        readings.priority,
        ingredients.ingredient_id,
        ingredients.ingredient_name
    from readings
    inner join ingredients on readings.own_id = ingredients.own_id
    where ingredients.priority = 1
),

-- Where a cut-down vocabulary has no link, RxNorm's product names still spell out the ingredients.
spelled as (
    select code_id, priority, spelling from readings
    where spelling is not null
    union
    select
        products.code_id,
        9 as priority,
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
    select spelled.*, {{ without_salts('spelled.spelling', 'salts') }} as base_name
    from spelled
    cross join {{ source('drug_names', 'salts') }} as salts
),

found as (
    select * from linked
    union all
    select
        unsalted.code_id,
        unsalted.priority,
        coalesce(exact.ingredient_id, base.ingredient_id, 'name:' || unsalted.base_name)
            as ingredient_id,
        coalesce(exact.ingredient_name, base.ingredient_name, unsalted.base_name) as ingredient_name
    from unsalted
    left join ingredients as exact on unsalted.spelling = lower(exact.ingredient_name)
    left join ingredients as base on unsalted.base_name = lower(base.ingredient_name)
),

-- The placebo pills of a contraceptive pack are no drug.
best as (
    select distinct * from found
    where not regexp_full_match(lower(ingredient_name), 'inert ingredients?|placebo')
    qualify priority = min(priority) over (partition by code_id)
),

descriptions as (
    select code_id, route from readings
    union all
    select code_id, concept_name as route from products
    union all
    -- These are injected into the eye, and their products' names do not say so.
    select code_id, 'intravitreal' as route from best
    where regexp_matches(
            lower(ingredient_name), '^(ranibizumab|brolucizumab|faricimab|pegaptanib|ocriplasmin)'
        )
    union all
    -- ATC's groups for the mouth, eye and ear. Those of S01EC may be taken by mouth.
    select code_id, 'topical' as route from readings
    where regexp_matches(atc_code, '^(A01|S0)') and not starts_with(atc_code, 'S01EC')
),

local_codes as (
    select distinct code_id from descriptions
    where {{ acts_locally('route') }}
),

codes as (
    select
        code_id,
        ndc,
        concept_id,
        first_date,
        last_date,
        n_rows,
        clean_ndc,
        min(atc_code) as atc_code,
        coalesce(own_concept_id, max(product_concept_id)) as product_concept_id
    from readings
    group by code_id, ndc, concept_id, first_date, last_date, n_rows, clean_ndc, own_concept_id
)

select
    codes.*,
    -- The same for every spelling of one NDC, as long as it means the same.
    dense_rank() over (
        order by codes.concept_id, codes.clean_ndc, codes.product_concept_id
    )::integer as product_id,
    best.ingredient_id,
    best.ingredient_name,
    local_codes.code_id is null as is_systemic,
    best.priority = 9 as is_mapped_by_name
from best
inner join codes on best.code_id = codes.code_id
left join local_codes on best.code_id = local_codes.code_id
