{% set stated_birth_year = 'max(year_of_birth) filter (where not may_be_raised)' %}

with statements as (
    select
        person_id,
        person_source_value,
        case when year_of_birth between 1850 and 9000 then year_of_birth end as year_of_birth,
        may_be_raised,
        case
            when upper(trim(sex)) in ('1', '1.0', 'M', 'MALE') then 'M'
            when upper(trim(sex)) in ('2', '2.0', 'F', 'FEMALE') then 'F'
        end as sex,
        case when death_date < '9000-01-01' then death_date end as death_date
    from (
        select distinct
            person_id, person_source_value, year_of_birth, may_be_raised, sex, death_date
        from {{ ref('stg_people') }}
        where person_id is not null
    )
)

select
    person_id,
    coalesce(min(person_source_value), person_id::varchar) as person_source_value,
    coalesce({{ stated_birth_year }}, min(year_of_birth))::integer as year_of_birth,
    min(sex) as sex,
    max(death_date) as death_date,
    case
        when count(year_of_birth) = 0 then 'person without a year of birth'
        when min(sex) != max(sex) then 'person with conflicting sex'
        when {{ stated_birth_year }} - min(year_of_birth) > 2
            then 'person with conflicting birth years'
    end as drop_reason
from statements
group by person_id
