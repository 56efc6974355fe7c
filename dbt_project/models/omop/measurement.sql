select distinct
    results.person_id, results.measurement_date, codes.measurement_code_id, results.value
from {{ ref('stg_measurements') }} as results
inner join {{ ref('measurement_codes_read') }} as codes
    on
        results.test_code = codes.written_code
        and results.concept_id = codes.written_concept_id
        and results.unit = codes.written_unit
        and results.unit_concept_id = codes.unit_concept_id
semi join {{ ref('person') }} as person on results.person_id = person.person_id
where results.measurement_date is not null and results.drop_reason is null
