{% set dated = {
    'pharmacy': 'svcdate',
    'admissions': 'admdate',
    'inpatient_services': 'admdate',
    'outpatient': 'svcdate',
} %}

with repeated as (
    select enrolid, enrolid_text, dobyr, sex, year(dtstart) as year
    from {{ source('marketscan', 'marketscan_enrolment') }}
    union all by name
    select enrolid, enrolid_text, dobyr, sex, year
    from {{ source('marketscan', 'marketscan_annual_enrolment') }}
    {% for table, date in dated.items() %}
        union all by name
        select enrolid, dobyr, sex, year({{ date }}) as year
        from {{ source('marketscan', 'marketscan_' ~ table) }}
        where dobyr is not null
    {% endfor %}
)

select
    'marketscan_demographics' as source_table,
    enrolid as person_id,
    enrolid_text as person_source_value,
    dobyr as year_of_birth,
    sex
from {{ source('marketscan', 'marketscan_demographics') }}
union all by name
select
    enrolid as person_id,
    enrolid_text as person_source_value,
    dobyr as year_of_birth,
    sex,
    year as stated_in_year
from repeated
