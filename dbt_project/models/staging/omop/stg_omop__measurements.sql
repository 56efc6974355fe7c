select
    'omop_measurement' as source_table,
    person_id,
    measurement_date,
    measurement_source_value as test_code,
    coalesce(nullif(measurement_concept_id, 0), measurement_source_concept_id) as concept_id,
    value_as_number as value,
    unit_source_value as unit,
    unit_concept_id
from {{ source('omop', 'omop_measurement') }}
where value_as_number is not null
