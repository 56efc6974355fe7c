with written as (
    select
        test_code,
        concept_id,
        unit,
        unit_concept_id,
        min(test_name) as test_name,
        count(*) as n_rows
    from {{ ref('stg_measurements') }}
    where drop_reason is null
    group by all
),

concepts as (
    select distinct on (concept_id) *
    from {{ source('vocabulary', 'concept') }}
    where concept_id != 0 and concept_id in (
            select unnest([written.concept_id, written.unit_concept_id]) from written
        )
),

-- The commonest units, for a vocabulary that lacks them.
usual_units as (
    select usual.*
    from (
        values (8554, '%'), (8840, 'mg/dL'), (8753, 'mmol/L'), (8749, 'umol/L'), (9579, 'mmol/mol')
    ) as usual (concept_id, unit)
),

named as (
    select
        written.*,
        case
            when tests.vocabulary_id = 'LOINC' then tests.concept_code
            when written.concept_id = 0 or regexp_full_match(trim(written.test_code), '\d+-\d')
                then trim(written.test_code)
        end as code,
        coalesce('concept:' || nullif(written.concept_id, 0), 'test:' || code) as test_id,
        coalesce(tests.concept_name, written.test_name, code, test_id) as name,
        {{ clean_unit("coalesce(
            units.concept_code,
            usual_units.unit,
            nullif(trim(written.unit), ''),
            'concept' || nullif(written.unit_concept_id, 0)
        )") }} as stated_unit
    from written
    left join concepts as tests on written.concept_id = tests.concept_id
    left join concepts as units on written.unit_concept_id = units.concept_id
    left join usual_units on written.unit_concept_id = usual_units.concept_id
),

tests as (
    select
        test_id,
        stated_unit as main_unit,
        sum(n_rows) / sum(sum(n_rows)) over (partition by test_id) as share
    from named
    where stated_unit is not null
    group by test_id, stated_unit
    qualify row_number() over (partition by test_id order by sum(n_rows) desc, stated_unit asc) = 1
),

-- A result without a unit takes that of its test, if nearly all the others agree on one.
resolved as (
    select
        named.*,
        case
            when named.stated_unit is not null or tests.test_id is null then named.stated_unit
            else if(tests.share >= 0.95, tests.main_unit, 'no unit')
        end as clean_unit
    from named
    left join tests on named.test_id = tests.test_id
)

select
    test_code as written_code,
    concept_id as written_concept_id,
    unit as written_unit,
    unit_concept_id,
    (dense_rank() over (order by test_id, clean_unit))::integer as measurement_code_id,
    test_id,
    code,
    nullif(concept_id, 0) as concept_id,
    name,
    clean_unit as unit,
    n_rows
from resolved
