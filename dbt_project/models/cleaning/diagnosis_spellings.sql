{% set dotted10 = '[A-Z]\\d[\\dA-Z]\\.[\\dA-Z]{1,4}' %}
{% set dotted9 = 'E?\\d{3}\\.\\d\\d?' %}
{% set undotted10 = '[A-Z]\\d[\\dA-Z]{1,5}' %}
{% set icd_label = '^ICD[-_ ]?(9|10)[-_ ]?(?:CM|GM|AM|CA|CN)?\\s*[-:|_/^ ]+' %}

with written as (
    select written_code, version_hint, concept_id, source_concept_id, count(*) as n_rows
    from (
        select version_hint, concept_id, source_concept_id, unnest(diagnosis_codes) as written_code
        from {{ ref('stg_claims') }}
    )
    group by all
),

concepts as (
    select concept_id, min(vocabulary_id) as vocabulary_id, min(concept_code) as concept_code
    from {{ source('vocabulary', 'concept') }}
    where concept_id != 0 and concept_id in (
            select unnest([written.concept_id, written.source_concept_id]) from written
        )
    group by concept_id
),

-- An OMOP source concept settles the coding system; otherwise the text has to.
sourced as (
    select
        written.*,
        own.concept_id is not null as has_known_concept,
        case
            when sources.vocabulary_id is not null then sources.vocabulary_id
            when own.concept_code = trim(written.written_code) then own.vocabulary_id
        end as source_vocabulary,
        upper(trim(
            if(
                sources.vocabulary_id in {{ icd_vocabularies() }},
                sources.concept_code,
                written.written_code
            ),
            ' "''' || chr(9) || chr(160)
        )) as text
    from written
    left join concepts as sources on written.source_concept_id = sources.concept_id
    left join concepts as own on written.concept_id = own.concept_id
),

labelled as (
    select
        *,
        case
            when source_vocabulary = 'ICD9CM' then 9
            when source_vocabulary in {{ icd_vocabularies() }} then 10
            else try_cast(regexp_extract(text, '{{ icd_label }}', 1) as integer)
        end as named_version,
        case
            when source_vocabulary is not null
                then source_vocabulary not in {{ icd_vocabularies() }}
            else regexp_matches(text, '^(SNOMED|SCT|READ|CTV3|OPCS|ICPC|ICD-?O|CPT)\w*\s?[:|]')
        end as is_other_system,
        regexp_replace(text, '{{ icd_label }}', '') as rest
    from sourced
),

-- Text may stand beside the code, as in "Heart failure | I50.9". "I50 9" is a code alone.
extracted as (
    select
        *,
        regexp_matches(rest, '[\w.][^A-Z\d.]+\w')
        and not regexp_full_match(rest, '[A-Z]?\d{2,3}\.?\s\d\w{0,3}') as has_text,
        if(has_text, coalesce(
            nullif(regexp_extract(rest, '(?:^|[^A-Z\d.])({{ dotted10 }})(?:$|[^A-Z\d])', 1), ''),
            nullif(regexp_extract(rest, '^({{ dotted9 }}|{{ undotted10 }})[^A-Z\d.]', 1), ''),
            nullif(regexp_extract(rest, '[^A-Z\d.]({{ dotted9 }})\s*(?:$|[])|;])', 1), ''),
            nullif(regexp_extract(rest, '[-|:;([_]\s*({{ undotted10 }})\s*(?:$|[])|;])', 1), ''),
            nullif(regexp_extract(if(named_version = 9, rest, ''), '^(\d{3,5})\D', 1), '')
        ), null) as code_in_text,
        coalesce(code_in_text, regexp_replace(rest, '[\s\x{a0}"'']', '', 'g')) as dotted
    from labelled
)

select
    * exclude (source_vocabulary, text, rest),
    -- Saved as a number, a code gains ".0" or loses its leading zeros.
    case
        when regexp_full_match(dotted, '\d{4,5}\.0+') then split_part(dotted, '.', 1)
        when regexp_full_match(dotted, '0*|\.|-|NA|NAN|NULL|NONE|\\N') then null
        when regexp_full_match(dotted, '\d\d?(\.\d*)?')
            then lpad(split_part(dotted, '.', 1), 3, '0') || split_part(dotted, '.', 2)
        else replace(dotted, '.', '')
    end as bare_code
from extracted
