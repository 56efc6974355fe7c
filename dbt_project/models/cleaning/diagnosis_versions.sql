with ccs as not materialized (
    select * from {{ source('reference', 'ccs_codes') }}
),

known as (
    select icd_version, code, true as is_whole from ccs
    union all
    select distinct icd_version, unnest([code[:3], code[:4], code[:5]]) as code, false as is_whole
    from ccs
    union all
    select icd_version, code, false as is_whole from {{ ref('stg_icd_mappings') }}
),

-- 2 for a code of that version, 1 for the heading of some.
validity as (
    select
        code,
        coalesce(max(1 + is_whole::integer) filter (where icd_version = 9), 0) as in_icd9,
        coalesce(max(1 + is_whole::integer) filter (where icd_version = 10), 0) as in_icd10
    from known
    group by code
),

shaped as (
    select
        spellings.*,
        case
            when whole.code is null and padded.in_icd9 = 2 then padded.code
            else spellings.bare_code
        end as code,
        not spellings.is_other_system
        and regexp_full_match(spellings.bare_code, '\d{3,5}|V\d{2,4}|E\d{3,4}') as fits_icd9,
        not spellings.is_other_system
        and regexp_full_match(spellings.bare_code, '[A-Z]\d[0-9A-Z]{1,5}|QA0[0-9A-Z]*')
            as fits_icd10,
        coalesce(whole.in_icd9 - whole.in_icd10, 0) as leaning_to_icd9,
        whole.code is not null or padded.in_icd9 = 2 as is_listed,
        coalesce(category.code is not null or spellings.bare_code like 'U0%', false)
            as has_known_category,
        -- ICD-10 gains codes each year, and its new E codes can be spelt like ICD-9's.
        spellings.version_hint = {{ after_ccs() }}
        and spellings.bare_code not like 'V%'
        and (category.in_icd10 > 0 or spellings.bare_code like 'U0%') as may_be_new
    from {{ ref('diagnosis_spellings') }} as spellings
    left join validity as whole on spellings.bare_code = whole.code
    left join validity as padded on '0' || spellings.bare_code = padded.code
    left join validity as category on spellings.bare_code[:3] = category.code
),

-- Not all data changed to ICD-10 in October 2015, so the codes that can be told apart decide.
dated as (
    select
        *,
        sum(case
            when not fits_icd9 and fits_icd10 and has_known_category then n_rows
            when fits_icd10 and leaning_to_icd9 < 0 then n_rows
            when fits_icd9 and not fits_icd10 and is_listed then -n_rows
            else 0
        end) over (partition by abs(version_hint) = 9) as lead_of_icd10,
        case
            when lead_of_icd10 > 0 then 10
            when lead_of_icd10 < 0 then 9
            else least(abs(version_hint), 10)
        end as version_of_its_time
    from shaped
)

select
    written_code,
    version_hint,
    concept_id,
    source_concept_id,
    n_rows,
    code,
    has_known_concept and named_version is null as may_be_other_system,
    case
        when not coalesce(fits_icd9 or fits_icd10, false) then null
        when named_version is null and has_text and not has_known_category then null
        -- A claim's diagnosis is always ICD. An OMOP source value can be of any system, so it needs
        -- ICD's dot in its place, or else to be a real code of its time.
        when
            named_version is null and concept_id >= 0 and not coalesce(case
                when regexp_full_match(dotted, '(\w{3}|E\d{3}|\d\d)\.\w*') then true
                when contains(dotted, '.') and not regexp_full_match(dotted, '\d+\.0+') then false
                when fits_icd10 then is_listed or may_be_new
                else is_listed and (concept_id = 0 or version_of_its_time = 9)
            end, false)
            then null
        when not fits_icd10 then 9
        when not fits_icd9 then 10
        when named_version is not null then named_version
        when version_hint > 0 then version_hint
        -- ICD-9 puts the dot of an E code after its third digit, ICD-10 after its second.
        when dotted like 'E___.%' then 9
        when dotted like 'E__.%' then 10
        when leaning_to_icd9 < 0 then 10
        when leaning_to_icd9 > 0 and not coalesce(may_be_new, false) then 9
        else version_of_its_time
    end as icd_version
from dated
