with lines as (
    select
        *,
        coalesce(claim_start_date, claim_line_start_date, admission_date) as claim_date,
        coalesce({{ is_inpatient_bill('bill_type_code') }}, admission_date is not null) as is_stay
    from {{ source('tuva', 'tuva_medical_claim') }}
)

select
    'tuva_medical_claim' as source_table,
    person_id,
    claim_date,
    case when is_stay then coalesce(admission_date, claim_date) end as admission_date,
    coalesce(discharge_date, claim_end_date) as discharge_date,
    is_stay or {{ is_inpatient_place('place_of_service_code') }} as is_inpatient,
    case
        when contains(diagnosis_code_type, '10') then 10
        when contains(diagnosis_code_type, '9') then 9
    end as icd_version,
    diagnosis_codes,
    procedure_codes
from lines
