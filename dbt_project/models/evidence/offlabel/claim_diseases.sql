with diagnoses as (
    select numbered.code, coded.icd_version, coded.code as icd_code, coded.concept_id
    from {{ ref('claim_codes') }} as numbered
    inner join {{ ref('condition_code') }} as coded
        on numbered.condition_code_id = coded.condition_code_id
),

disease_concepts as (
    select disease_key, try_cast(identifier[6:] as bigint) as concept_id
    from {{ source('offlabel', 'disease_ids') }}
    where starts_with(identifier, 'omop:')
    union
    select ids.disease_key, concepts.concept_id
    from {{ source('offlabel', 'disease_ids') }} as ids
    inner join {{ source('vocabulary', 'concept') }} as concepts
        on ids.identifier = 'snomed:' || concepts.concept_code
    where concepts.vocabulary_id = 'SNOMED'
),

matches as (
    select diagnoses.code, ranges.disease_key
    from diagnoses
    inner join {{ source('offlabel', 'disease_ranges') }} as ranges
        on diagnoses.icd_code between ranges.first_code and ranges.last_code || '~'
    where diagnoses.icd_version = ranges.icd_version
    union
    select diagnoses.code, diseases.disease_key
    from diagnoses
    inner join {{ ref('concept_ancestor') }} as ancestry
        on diagnoses.concept_id = ancestry.descendant_concept_id
    inner join disease_concepts as diseases on ancestry.ancestor_concept_id = diseases.concept_id
)

select diagnoses.code, matches.disease_key
from diagnoses
left join matches on diagnoses.code = matches.code
