select
    run_id,
    evidence_source,
    position,
    measure,
    {{ withheld('coalesce(is_patient_level, false) and ' ~ is_small('value'), 'value') }}
from {{ with_run(stored('offlabel_summary')) }}
