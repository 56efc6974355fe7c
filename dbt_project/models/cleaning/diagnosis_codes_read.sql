with written as (
    select written_code, version_hint, concept_id, source_concept_id, count(*) as n_rows
    from (
        select version_hint, concept_id, source_concept_id, unnest(diagnosis_codes) as written_code
        from {{ ref('stg_claims') }}
    )
    group by all
),

concepts as not materialized (
    select * from {{ source('vocabulary', 'concept') }}
),

ccs as not materialized (
    select * from {{ source('reference', 'ccs_codes') }}
),

-- An OMOP source concept settles the coding system; otherwise the text has to.
sourced as (
    select distinct
        written.*,
        concepts.vocabulary_id,
        case
            when concepts.vocabulary_id in {{ icd_vocabularies() }} then concepts.concept_code
            else written.written_code
        end as source_code
    from written
    left join concepts
        on written.source_concept_id = concepts.concept_id and concepts.concept_id != 0
),

cleaned as (
    select
        *,
        upper(regexp_replace(source_code, '[\s\x{a0}"'']', '', 'g')) as dotted,
        -- Saved as a number, a code gains ".0" or loses its leading zeros.
        case
            when regexp_full_match(dotted, '\d{4,5}\.0+') then split_part(dotted, '.', 1)
            when regexp_full_match(dotted, '0*|\.|-|NA|NAN|NULL|NONE|\\N') then null
            when regexp_full_match(dotted, '\d\d?(\.\d*)?')
                then lpad(split_part(dotted, '.', 1), 3, '0') || split_part(dotted, '.', 2)
            else replace(dotted, '.', '')
        end as bare_code,
        coalesce(vocabulary_id, 'ICD10') in {{ icd_vocabularies() }} as may_be_icd
    from sourced
),

known as (
    select icd_version, code, true as is_whole from ccs
    union all
    select distinct icd_version, unnest([code[:3], code[:4]]) as code, false as is_whole
    from ccs
    where code < 'A' or code[1] in ('E', 'V')
),

-- 2 for a code of that version, 1 for the heading of some.
validity as (
    select
        code,
        coalesce(max(1 + is_whole::integer) filter (where icd_version = 9), 0) as in_icd9,
        coalesce(max(1 + is_whole::integer) filter (where icd_version = 10), 0) as in_icd10
    from known
    where code < 'A' or code[1] in ('E', 'V')
    group by code
),

shaped as (
    select
        cleaned.*,
        case
            when whole.code is null and padded.in_icd9 = 2 then padded.code
            else cleaned.bare_code
        end as code,
        cleaned.may_be_icd
        and regexp_full_match(cleaned.bare_code, '\d{3,5}|V\d{2,4}|E\d{3,4}') as fits_icd9,
        cleaned.may_be_icd
        and regexp_full_match(cleaned.bare_code, '[A-Z]\d[0-9A-Z]{1,5}|QA0[0-9A-Z]*') as fits_icd10,
        coalesce(whole.in_icd9 - whole.in_icd10, 0) as leaning_to_icd9
    from cleaned
    left join validity as whole on cleaned.bare_code = whole.code
    left join validity as padded on '0' || cleaned.bare_code = padded.code
),

versioned as (
    select
        *,
        case
            when not coalesce(fits_icd9 or fits_icd10, false) then null
            when not fits_icd10 or vocabulary_id = 'ICD9CM' then 9
            when not fits_icd9 or vocabulary_id is not null then 10
            when version_hint > 0 then version_hint
            -- ICD-9 puts the dot of an E code after its third digit, ICD-10 after its second.
            when dotted like 'E___.%' then 9
            when dotted like 'E__.%' then 10
            when leaning_to_icd9 > 0 then 9
            when leaning_to_icd9 < 0 then 10
            -- Dates decide only in data that has made the change to ICD-10.
            when bool_or(fits_icd10 and not fits_icd9) over () then -version_hint
            else 9
        end as icd_version
    from shaped
),

standard_concepts as (
    select distinct
        case when concepts.vocabulary_id = 'ICD9CM' then 9 else 10 end as icd_version,
        replace(concepts.concept_code, '.', '') as code,
        links.concept_id_2 as concept_id
    from concepts
    inner join {{ source('vocabulary', 'concept_relationship') }} as links
        on concepts.concept_id = links.concept_id_1 and links.relationship_id = 'Maps to'
    where concepts.vocabulary_id in ('ICD9CM', 'ICD10CM')
),

mapped as (
    select
        versioned.written_code,
        versioned.version_hint,
        versioned.concept_id as written_concept_id,
        versioned.source_concept_id,
        versioned.n_rows,
        versioned.icd_version,
        versioned.code,
        case
            when versioned.concept_id > 0 then versioned.concept_id
            else standard_concepts.concept_id
        end as concept_id
    from versioned
    left join standard_concepts
        on
            versioned.concept_id <= 0
            and versioned.icd_version = standard_concepts.icd_version
            and versioned.code = standard_concepts.code
)

select
    *,
    case
        when icd_version is not null or concept_id is not null
            then dense_rank() over (order by icd_version, concept_id is null, code, concept_id)
    end::integer as condition_code_id
from mapped
