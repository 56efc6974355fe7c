with versions as (
    select * from {{ ref('diagnosis_versions') }}
),

mappings as not materialized (
    select * from {{ ref('stg_icd_mappings') }}
),

doubted as (
    select distinct icd_version, code, concept_id from versions
    where may_be_other_system and icd_version is not null
),

neighbours as (
    select distinct doubted.*, mappings.concept_id as mapped_id
    from doubted
    inner join mappings
        on doubted.icd_version = mappings.icd_version and doubted.code[:3] = mappings.code[:3]
),

supported as (
    select icd_version, code, concept_id from neighbours
    where concept_id = mapped_id
    union
    select neighbours.icd_version, neighbours.code, neighbours.concept_id
    from neighbours
    semi join {{ source('vocabulary', 'concept_ancestry') }} as ancestry
        on
            least(neighbours.concept_id, neighbours.mapped_id)
            = least(ancestry.ancestor_concept_id, ancestry.descendant_concept_id)
            and greatest(neighbours.concept_id, neighbours.mapped_id)
            = greatest(ancestry.ancestor_concept_id, ancestry.descendant_concept_id)
),

-- Text that looks like ICD is of another system if the vocabulary knows the code or the row's
-- concept, and nothing in the code's category maps to that concept, or above or below it.
contradicted as (
    select * from doubted
    where
        (icd_version, code) in (select (mappings.icd_version, mappings.code) from mappings)
        or (icd_version, concept_id)
        in (select (mappings.icd_version, mappings.concept_id) from mappings)
    except
    select * from supported
),

mapped as (
    select
        versions.written_code,
        versions.version_hint,
        versions.concept_id as written_concept_id,
        versions.source_concept_id,
        versions.n_rows,
        if(contradicted.code is null, versions.icd_version, null) as icd_version,
        versions.code,
        if(versions.concept_id > 0, versions.concept_id, mappings.concept_id) as concept_id
    from versions
    left join contradicted
        on
            versions.may_be_other_system
            and versions.icd_version = contradicted.icd_version
            and versions.code = contradicted.code
            and versions.concept_id = contradicted.concept_id
    left join mappings
        on
            versions.concept_id <= 0
            and versions.icd_version = mappings.icd_version
            and versions.code = mappings.code
)

select
    *,
    if(icd_version is null, null, code) as icd_code,
    case
        when icd_version is not null or concept_id is not null or source_concept_id > 0
            then dense_rank() over (order by icd_version, icd_code, concept_id, source_concept_id)
    end::integer as condition_code_id
from mapped
