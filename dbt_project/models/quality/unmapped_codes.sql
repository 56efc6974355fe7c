with codes as (
    select
        domain,
        unnest(commonest_unmapped).code as code,
        unnest(commonest_unmapped).n_rows as n_rows
    from {{ ref('mapping_rates') }}
),

-- Counting people takes a scan, and no few people have more rows of one code than this.
rare as (
    select domain, code from codes
    where n_rows < 100000
),

rare_fills as (
    select distinct rare.code, fills.ndc, fills.concept_id
    from {{ ref('fills_read') }} as fills
    inner join rare
        on rare.code = {{ drug_code_label('fills.ndc', 'fills.concept_id') }}
    where rare.domain = 'drugs' and fills.why_unmapped is not null
),

rare_diagnoses as (
    select distinct rare.code, diagnoses.written_code
    from {{ ref('diagnosis_codes_read') }} as diagnoses
    inner join rare on rare.domain = 'diagnoses' and diagnoses.code = rare.code
    where diagnoses.condition_code_id is null
),

claims as (
    select person_id, unnest(diagnosis_codes) as written_code from {{ ref('stg_claims') }}
),

people as (
    select 'drugs' as domain, rare_fills.code, count(distinct fills.person_id) as n_people
    from {{ ref('stg_fills') }} as fills
    inner join rare_fills on fills.ndc = rare_fills.ndc and fills.concept_id = rare_fills.concept_id
    group by all
    union all
    select 'diagnoses' as domain, rare_diagnoses.code, count(distinct claims.person_id) as n_people
    from claims
    inner join rare_diagnoses on claims.written_code = rare_diagnoses.written_code
    group by all
)

select codes.*, people.n_people
from codes
left join people on codes.domain = people.domain and codes.code = people.code
