with written as (
    select concept_id, source_concept_id, written_code, bool_or(is_usable) as is_recorded
    from (
        select
            claims.concept_id,
            claims.source_concept_id,
            unnest(claims.procedure_codes) as written_code,
            people.person_id is not null and claims.claim_date is not null as is_usable
        from {{ ref('stg_claims') }} as claims
        left join {{ ref('people_read') }} as people
            on claims.person_id = people.person_id and people.drop_reason is null
        where claims.procedure_codes is not null
    )
    group by all
),

codes as (
    select
        *,
        replace(upper({{ clean_id('written_code') }}), '.', '') as code,
        case
            when regexp_full_match(code, '\d{4}[0-9A-Z]|[A-Z]\d{4}') then 'HCPCS ' || left(code, 3)
            when regexp_full_match(code, '\d{3,4}') then 'ICD-9 procedure ' || left(code, 2)
            -- Seven digits in OMOP are more likely SNOMED.
            when
                regexp_full_match(code, '[0-9A-Z]{7}')
                and (concept_id <= 0 or regexp_matches(code, '^0|[A-Z]'))
                then 'ICD-10-PCS ' || left(code, 3)
        end as family,
        regexp_full_match(code, '[A-Z]\d{4}')
        and code in (select products.ndc from {{ ref('stg_vocabulary__products') }} as products)
            as is_drug
    from written
),

-- Outside OMOP, an Athena vocabulary gives each code its concept.
listed as (
    select replace(concept_code, '.', '') as code, min(concept_id) as concept_id
    from {{ source('vocabulary', 'concept') }}
    where vocabulary_id in {{ procedure_vocabularies() }}
    group by all
),

concept_names as (
    {{ concept_names('codes') }}
)

select
    codes.written_code,
    codes.concept_id as written_concept_id,
    codes.source_concept_id,
    (dense_rank() over (order by codes.code, codes.concept_id, codes.source_concept_id))::integer
        as procedure_code_id,
    codes.code,
    if(codes.concept_id > 0, codes.concept_id, listed.concept_id) as concept_id,
    codes.is_drug is true as is_drug,
    codes.is_recorded,
    -- A drug's own code, or that of the injection or infusion, would give its start away. The drug
    -- is a covariate in their place.
    case
        when codes.is_drug or regexp_full_match(codes.code, '96(3[67]|4\d|5[0-4])\d') then null
        else coalesce(
                replace(lower(regexp_replace(codes.family, '-| procedure', '', 'g')), ' ', ':'),
                'concept:' || nullif(codes.concept_id, 0)
            )
    end as group_id,
    coalesce(codes.family, concept_names.concept_name, group_id) as group_name
from codes
left join concept_names on codes.concept_id = concept_names.concept_id
left join listed on codes.code = listed.code
where codes.family is not null or codes.concept_id > 0 or codes.source_concept_id > 0
