with codes as (
    select distinct condition_code_id, icd_version, icd_code as code, concept_id, source_concept_id
    from {{ ref('diagnosis_codes_read') }}
    where condition_code_id is not null
),

icd_codes as (
    select condition_code_id, icd_version, code from codes
    where icd_version is not null
    union all
    select codes.condition_code_id, equivalents.icd_version, equivalents.code
    from codes
    inner join {{ ref('icd_equivalents') }} as equivalents
        on codes.icd_version is null and codes.concept_id = equivalents.concept_id
),

ccs as not materialized (
    select * from {{ source('reference', 'ccs_codes') }}
),

unlisted as (
    select distinct icd_codes.icd_version, icd_codes.code
    from icd_codes
    anti join ccs on icd_codes.icd_version = ccs.icd_version and icd_codes.code = ccs.code
),

-- A code that CCS lacks takes the commonest group among the codes that share its longest prefix.
neighbours as (
    select
        unlisted.icd_version,
        unlisted.code,
        ccs.ccs,
        (unlisted.code[:4] = ccs.code[:4])::integer
        + (unlisted.code[:5] = ccs.code[:5])::integer
        + (unlisted.code[:6] = ccs.code[:6])::integer as closeness,
        count(*) as n_codes
    from unlisted
    inner join ccs
        on unlisted.icd_version = ccs.icd_version and left(unlisted.code, 3) = left(ccs.code, 3)
    group by all
),

grouped as (
    select icd_version, code, ccs from ccs
    union all
    select icd_version, code, first(ccs order by closeness desc, n_codes desc, ccs asc) as ccs
    from neighbours
    group by icd_version, code
),

-- A concept with several ICD codes takes their commonest group.
icd_groups as (
    select
        icd_codes.condition_code_id,
        coalesce('ccs:' || grouped.ccs, 'icd' || icd_codes.icd_version || ':' || icd_codes.code[:3])
            as group_id,
        coalesce(labels.ccs_label, 'ICD-' || icd_codes.icd_version || ' ' || icd_codes.code[:3])
            as group_name
    from icd_codes
    left join grouped
        on icd_codes.icd_version = grouped.icd_version and icd_codes.code = grouped.code
    left join {{ source('reference', 'ccs_groups') }} as labels on grouped.ccs = labels.ccs
    group by icd_codes.condition_code_id, group_id, group_name
    qualify row_number() over (
            partition by icd_codes.condition_code_id order by count(*) desc, group_id asc
        ) = 1
),

concept_names as (
    {{ concept_names('codes') }}
)

select
    codes.condition_code_id,
    codes.icd_version,
    codes.code,
    codes.concept_id,
    nullif(codes.source_concept_id, 0) as source_concept_id,
    coalesce(icd_groups.group_id, 'concept:' || codes.concept_id) as group_id,
    coalesce(icd_groups.group_name, concept_names.concept_name, 'concept ' || codes.concept_id)
        as group_name
from codes
left join icd_groups on codes.condition_code_id = icd_groups.condition_code_id
left join concept_names on codes.concept_id = concept_names.concept_id
order by codes.condition_code_id
