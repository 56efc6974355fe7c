with links as not materialized (
    select * from {{ source('vocabulary', 'concept_relationship') }}
),

ingredients as (
    select distinct concept_id, ingredient_id from {{ ref('stg_vocabulary__ingredients') }}
),

atc_concepts as (
    select concept_id, concept_code, concept_name from {{ source('vocabulary', 'concept') }}
    where vocabulary_id = 'ATC' and length(concept_code) >= 5
),

listed as (
    select
        links.concept_id_2 as concept_id,
        atc_concepts.concept_code as atc_code,
        atc_concepts.concept_name as atc_name,
        1 as distance,
        links.relationship_id like 'ATC - RxNorm sec%' as is_second_ingredient
    from links
    inner join atc_concepts on links.concept_id_1 = atc_concepts.concept_id
    where links.relationship_id = 'Maps to' or links.relationship_id like 'ATC - %'
    union all by name
    select
        ancestry.descendant_concept_id as concept_id,
        atc_concepts.concept_code as atc_code,
        atc_concepts.concept_name as atc_name,
        2 as distance
    from {{ source('vocabulary', 'concept_ancestry') }} as ancestry
    inner join atc_concepts on ancestry.ancestor_concept_id = atc_concepts.concept_id
    union all by name
    select -rxcui as concept_id, code as atc_code, str as atc_name, 1 as distance
    from {{ source('vocabulary', 'rxnconso') }}
    where sab = 'ATC'
),

-- A precise ingredient, such as alendronic acid, is a form of its ingredient.
precise_ingredients as (
    select concept_id_1 as concept_id, concept_id_2 as parent_id from links
    where relationship_id = 'Form of'
    union all
    select -rxcui2 as concept_id, -rxcui1 as parent_id from {{ source('vocabulary', 'rxnrel') }}
    where rela = 'form_of'
),

classes as (
    select
        listed.* exclude (concept_id),
        coalesce(precise_ingredients.parent_id, listed.concept_id) as concept_id,
        precise_ingredients.parent_id is not null as is_of_a_form
    from listed
    left join precise_ingredients on listed.concept_id = precise_ingredients.concept_id
),

codes as (
    select
        classes.atc_code,
        bool_or(classes.is_second_ingredient) is true
        or bool_or(
            regexp_matches(
                lower(split_part(classes.atc_name, ';', 1)),
                if(length(classes.atc_code) = 7, 'combination| and | with ', 'combination')
            )
        ) is true as is_combination,
        length(classes.atc_code) = 7 and count(distinct ingredients.ingredient_id) > 1 as is_shared
    from classes
    left join ingredients on classes.concept_id = ingredients.concept_id
    group by classes.atc_code
),

-- A concept's wider groups are left out, as some are its groups only through a combination.
fullest as (
    select * from classes
    qualify length(atc_code) = max(length(atc_code)) over (partition by concept_id)
)

select
    fullest.concept_id,
    fullest.atc_code,
    min(fullest.distance + 2 * fullest.is_of_a_form::integer) as distance
from fullest
inner join codes on fullest.atc_code = codes.atc_code
left join ingredients on fullest.concept_id = ingredients.concept_id
-- A code that leads to several ingredients may be a combination, so only products carry it.
where not codes.is_combination and not (codes.is_shared and ingredients.concept_id is not null)
group by fullest.concept_id, fullest.atc_code
