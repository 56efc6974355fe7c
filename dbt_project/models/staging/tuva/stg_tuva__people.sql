select
    person_id,
    person_id_text as person_source_value,
    year(birth_date) as year_of_birth,
    year(enrollment_start_date) as stated_in_year,
    gender as sex,
    death_date
from {{ source('tuva', 'tuva_eligibility') }}
