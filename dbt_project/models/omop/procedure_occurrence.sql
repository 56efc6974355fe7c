with procedures as (
    select
        person_id,
        claim_date,
        concept_id,
        source_concept_id,
        is_inpatient,
        unnest(procedure_codes) as written_code
    from {{ ref('stg_claims') }}
    where procedure_codes is not null and claim_date is not null
)

select
    procedures.person_id,
    procedures.claim_date as procedure_date,
    codes.procedure_code_id,
    bool_or(procedures.is_inpatient) as is_inpatient
from procedures
inner join {{ ref('procedure_codes_read') }} as codes
    on
        procedures.written_code = codes.written_code
        and procedures.concept_id = codes.written_concept_id
        and procedures.source_concept_id = codes.source_concept_id
semi join {{ ref('person') }} as person on procedures.person_id = person.person_id
group by all
