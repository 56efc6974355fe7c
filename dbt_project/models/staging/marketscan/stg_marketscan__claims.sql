with claims as (
    select
        'marketscan_admissions' as source_table,
        enrolid,
        admdate as claim_date,
        admdate as admission_date,
        coalesce(disdate, admdate + least(greatest(days, 0), 3650)) as discharge_date,
        true as is_inpatient,
        dxver,
        diagnosis_codes,
        procedure_codes
    from {{ source('marketscan', 'marketscan_admissions') }}
    union all by name
    select
        'marketscan_inpatient_services' as source_table,
        enrolid,
        coalesce(svcdate, admdate) as claim_date,
        admdate as admission_date,
        svcdate as discharge_date,
        true as is_inpatient,
        dxver,
        diagnosis_codes,
        procedure_codes
    from {{ source('marketscan', 'marketscan_inpatient_services') }}
    union all by name
    select
        'marketscan_outpatient' as source_table,
        enrolid,
        svcdate as claim_date,
        case when {{ is_inpatient_bill('billtyp') }} then svcdate end as admission_date,
        tsvcdat as discharge_date,
        -- A case id ties a facility claim to its admission.
        admission_date is not null or {{ is_inpatient_place('stdplac') }} or caseid > 0
            as is_inpatient,
        dxver,
        diagnosis_codes,
        procedure_codes
    from {{ source('marketscan', 'marketscan_outpatient') }}
)

select
    source_table,
    enrolid as person_id,
    claim_date,
    admission_date,
    discharge_date,
    is_inpatient,
    case when dxver = 9 then 9 when dxver in (0, 10) then 10 end as icd_version,
    diagnosis_codes,
    procedure_codes
from claims
