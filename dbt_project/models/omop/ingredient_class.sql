with ingredients as not materialized (
    select * from {{ ref('stg_vocabulary__ingredients') }}
),

concept_classes as (
    select * from {{ ref('stg_vocabulary__classes') }}
),

single_ingredient_products as (
    select * from {{ ref('drug_code') }}
    qualify count(*) over (partition by code_id) = 1 and is_systemic
),

standard_products as (
    select products.*, coalesce(links.concept_id_2, products.product_concept_id) as standard_id
    from single_ingredient_products as products
    left join {{ source('vocabulary', 'concept_relationship') }} as links
        on products.product_concept_id = links.concept_id_1 and links.relationship_id = 'Maps to'
),

chosen as (
    select
        coalesce(
            ingredient.ingredient_id,
            error(
                'study.yml: source.drug_classes: the vocabulary has no ingredient '''
                || classes.drug || '''; correct the name or id'
            )
        ) as ingredient_id,
        classes.atc_code
    from {{ source('source_settings', 'drug_classes') }} as classes
    left join {{ ref('ingredient') }} as ingredient
        on lower(classes.drug) in (lower(ingredient.ingredient_name), ingredient.ingredient_id)
),

evidence as (
    select ingredient_id, atc_code, 2 as preference from chosen
    union all by name
    select
        ingredients.ingredient_id,
        upper(trim(listed.atc_code)) as atc_code,
        (listed.is_primary = 1)::integer as preference,
        1 as distance
    from {{ source('vocabulary', 'ingredient_atc') }} as listed
    inner join ingredients
        on {{ clean_id('listed.ingredient_id') }} = ingredients.own_id
    qualify ingredients.priority = min(ingredients.priority) over (partition by ingredients.own_id)
    union all by name
    select ingredients.ingredient_id, concept_classes.atc_code, concept_classes.distance
    from concept_classes
    inner join ingredients on concept_classes.concept_id = ingredients.concept_id
    union all by name
    select ingredient_id, atc_code, n_rows as n_fills from single_ingredient_products
    union all by name
    select products.ingredient_id, concept_classes.atc_code, products.n_rows as n_fills
    from standard_products as products
    inner join concept_classes on products.standard_id = concept_classes.concept_id
    anti join ingredients on products.standard_id = ingredients.concept_id
),

classes as (
    select
        ingredient_id,
        atc_code,
        coalesce(max(preference), 0) as preference,
        coalesce(sum(n_fills), 0) as n_fills,
        min(distance) as distance
    from evidence
    where length(atc_code) >= 5
    group by ingredient_id, atc_code
),

fullest as (
    select
        classes.* exclude (n_fills),
        -- A product's class may be given at level 4, and its ingredient's at level 5.
        sum(classes.n_fills) over (
            partition by classes.ingredient_id, left(classes.atc_code, 5)
        ) as n_fills
    from classes
    qualify
        classes.preference > 0
        or length(classes.atc_code) = max(length(classes.atc_code)) over (
            partition by classes.ingredient_id, left(classes.atc_code, 5)
        )
)

select
    ingredient_id,
    atc_code,
    row_number() over (
        partition by ingredient_id
        order by
            preference desc,
            n_fills desc,
            distance asc,
            -- Groups for the skin, eye, ear, mouth, nose, throat, bowel or vagina come last,
            regexp_matches(atc_code, '^([DS]|A01|A07[AE]|B05[CXZ]|C05|G01|G02CC|M02|R0[12])'),
            -- and so do those of a minor use, such as ibuprofen's for the heart of a newborn,
            regexp_matches(atc_code, '^(V|C01EB)'),
            -- and combinations, which ATC numbers from 50 on.
            atc_code[6:7] >= '50',
            atc_code asc
    ) = 1 as is_primary
from fullest
