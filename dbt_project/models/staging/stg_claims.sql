with formats as (
    select
        null::varchar as source_table,
        null::date as claim_date,
        null::date as admission_date,
        null::date as discharge_date,
        null::boolean as is_inpatient,
        null::integer as icd_version,
        null::varchar[] as diagnosis_codes,
        null::varchar[] as procedure_codes,
        null::boolean as is_primary,
        null::boolean as is_observation,
        null::integer as concept_id,
        null::integer as source_concept_id,
        null::varchar as drop_reason
    where false
    {{ union_adapters('claims') }}
)

select
    source_table,
    person_id,
    claim_date,
    admission_date,
    discharge_date,
    coalesce(is_inpatient, false) as is_inpatient,
    -- Never null, so that they join as plain keys. Where the claim does not state its ICD version,
    -- it is that of its date, negated.
    case
        when icd_version is not null then icd_version
        when claim_date < '2015-10-01' then -9
        when claim_date < '2019-10-01' then -10
        else {{ after_ccs() }}
    end as version_hint,
    coalesce(concept_id, -1) as concept_id,
    coalesce(source_concept_id, 0) as source_concept_id,
    diagnosis_codes,
    -- Whether the first of them is the principal or first-listed diagnosis, as on any claim form.
    coalesce(is_primary, true) as is_primary,
    procedure_codes,
    is_observation,
    drop_reason
from formats
-- depends_on: {{ ref('stg_icd_mappings') }}
