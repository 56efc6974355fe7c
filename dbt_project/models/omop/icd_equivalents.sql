with codes as not materialized (
    select * from {{ ref('diagnosis_codes_read') }}
),

uncoded as (
    select distinct concept_id from codes
    where icd_version is null and concept_id is not null
),

-- Where the vocabulary is cut down, rows that have both a code and a concept show the mapping.
observed as (
    select icd_version, code, concept_id
    from codes
    where icd_version is not null and written_concept_id > 0
    group by icd_version, code, concept_id
    qualify 2 * sum(n_rows) > max(sum(n_rows)) over (partition by icd_version, code)
),

mappings as (
    select * from {{ ref('stg_icd_mappings') }}
    union all by name
    select observed.*
    from observed
    anti join {{ ref('stg_icd_mappings') }} as listed
        on observed.icd_version = listed.icd_version and observed.concept_id = listed.concept_id
),

-- "Diabetes with kidney disease" maps to two concepts, but kidney disease alone is not diabetes.
meanings as (
    select *, count(*) over (partition by icd_version, code) = 1 as is_whole_meaning from mappings
),

closest_codes as (
    select * from meanings
    qualify is_whole_meaning = bool_or(is_whole_meaning) over (partition by concept_id)
),

parents as not materialized (
    select ancestor_concept_id, descendant_concept_id
    from {{ source('vocabulary', 'concept_ancestry') }}
    where ancestor_concept_id != descendant_concept_id
    union all
    select concept_id_2 as ancestor_concept_id, concept_id_1 as descendant_concept_id
    from {{ source('vocabulary', 'concept_relationship') }}
    where relationship_id = 'Is a'
),

lineages as (
    select uncoded.concept_id, parents.ancestor_concept_id
    from uncoded
    inner join parents on uncoded.concept_id = parents.descendant_concept_id
    union
    select concept_id, concept_id as ancestor_concept_id from uncoded
),

mapped_ancestors as (
    select concept_id, ancestor_concept_id from lineages
    where ancestor_concept_id in (select mappings.concept_id from mappings)
),

-- A concept finer than any ICD code takes the codes of its nearest ancestors that have some.
nearest as (
    select * from mapped_ancestors
    except
    select mapped_ancestors.concept_id, parents.ancestor_concept_id
    from mapped_ancestors
    inner join parents on mapped_ancestors.ancestor_concept_id = parents.descendant_concept_id
)

select distinct nearest.concept_id, closest_codes.icd_version, closest_codes.code
from nearest
inner join closest_codes on nearest.ancestor_concept_id = closest_codes.concept_id
-- A concept such as "history of a disease" stands for too many codes to stand for any.
qualify count(distinct closest_codes.code[:3]) over (
        partition by nearest.concept_id, nearest.ancestor_concept_id, closest_codes.icd_version
    ) <= 3
