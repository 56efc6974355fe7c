with diagnoses as (
    select
        claims.person_id,
        claims.claim_date,
        claims.is_inpatient,
        claims.version_hint,
        claims.concept_id,
        claims.source_concept_id,
        unnest(claims.diagnosis_codes) as written_code,
        claims.is_primary,
        generate_subscripts(claims.diagnosis_codes, 1) as position
    from {{ ref('stg_claims') }} as claims
    semi join {{ ref('person') }} as person on claims.person_id = person.person_id
    where claims.claim_date is not null
)

select
    diagnoses.person_id,
    diagnoses.claim_date as condition_date,
    codes.condition_code_id,
    diagnoses.is_inpatient,
    bool_or(diagnoses.is_primary and diagnoses.position = 1) as is_primary
from diagnoses
inner join {{ ref('diagnosis_codes_read') }} as codes
    on
        diagnoses.written_code = codes.written_code
        and diagnoses.version_hint = codes.version_hint
        and diagnoses.concept_id = codes.written_concept_id
        and diagnoses.source_concept_id = codes.source_concept_id
where codes.condition_code_id is not null
group by all
