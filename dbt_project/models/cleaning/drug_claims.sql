with billed_drugs as (
    select distinct written_code, code from {{ ref('procedure_codes_read') }}
    where is_drug
),

procedures as (
    select person_id, claim_date, unnest(procedure_codes) as written_code
    from {{ ref('stg_claims') }}
    where procedure_codes is not null and drop_reason is null
)

select * from {{ ref('stg_fills') }}  -- noqa: AM04
union all by name
select
    procedures.person_id,
    procedures.claim_date as fill_date,
    billed_drugs.code as ndc,
    0 as concept_id,
    0 as days_supply,
    false as has_end_date,
    false as is_reversal,
    false as is_reported,
    false as is_local
from procedures
inner join billed_drugs on procedures.written_code = billed_drugs.written_code
