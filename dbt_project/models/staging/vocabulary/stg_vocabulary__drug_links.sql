with brand_names as (
    select rxcui from {{ source('vocabulary', 'rxnconso') }}
    where tty = 'BN'
)

select concept_id_1 as concept_id, concept_id_2 as next_concept_id
from {{ source('vocabulary', 'concept_relationship') }}
where relationship_id != 'Is a' and relationship_id not like 'ATC - %'
union all
select ancestry.descendant_concept_id as concept_id, ancestry.ancestor_concept_id as next_concept_id
from {{ source('vocabulary', 'concept_ancestry') }} as ancestry
semi join {{ ref('stg_vocabulary__ingredients') }} as ingredients
    on ancestry.ancestor_concept_id = ingredients.concept_id
union all
select drug_concept_id as concept_id, ingredient_concept_id as next_concept_id
from {{ source('vocabulary', 'drug_strength') }}
union all
-- A brand leads to the ingredients of all its products, not just this one's.
select -links.rxcui2 as concept_id, -links.rxcui1 as next_concept_id
from {{ source('vocabulary', 'rxnrel') }} as links
anti join brand_names on links.rxcui1 = brand_names.rxcui
