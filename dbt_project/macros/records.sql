{#
    The records of a relation of people, each with its code's id. People are chosen before codes are
    looked up, so that the rest cost only a scan. Duplicates are still in.
#}
{% macro diagnoses_of(people) -%}
select
    codes.condition_code_id as code_id,
    diagnoses.person_id,
    diagnoses.claim_date as event_date,
    diagnoses.is_inpatient,
    diagnoses.is_primary and diagnoses.written_code = diagnoses.first_code as is_primary
from (
    select *, unnest(diagnosis_codes) as written_code, diagnosis_codes[1] as first_code
    from {{ ref('stg_claims') }}
    semi join {{ people }} using (person_id)
    where claim_date is not null
) as diagnoses
inner join {{ ref('diagnosis_codes_read') }} as codes
    on
        diagnoses.written_code = codes.written_code
        and diagnoses.version_hint = codes.version_hint
        and diagnoses.concept_id = codes.written_concept_id
        and diagnoses.source_concept_id = codes.source_concept_id
where codes.condition_code_id is not null
{%- endmacro %}

{% macro procedures_of(people) -%}
select
    codes.procedure_code_id as code_id,
    procedures.person_id,
    procedures.claim_date as event_date,
    procedures.is_inpatient
from (
    select *, unnest(procedure_codes) as written_code
    from {{ ref('stg_claims') }}
    semi join {{ people }} using (person_id)
    where procedure_codes is not null and claim_date is not null
) as procedures
inner join {{ ref('procedure_codes_read') }} as codes
    on
        procedures.written_code = codes.written_code
        and procedures.concept_id = codes.written_concept_id
        and procedures.source_concept_id = codes.source_concept_id
{%- endmacro %}

{% macro observations_of(people) -%}
select code_id, person_id, claim_date as event_date, is_inpatient
from (
    select *, unnest([concept_id, source_concept_id]) as code_id
    from {{ ref('stg_claims') }}
    semi join {{ people }} using (person_id)
    where is_observation and claim_date is not null
)
where code_id > 0
{%- endmacro %}

{% macro measurements_of(people) -%}
select
    codes.measurement_code_id as code_id,
    results.person_id,
    results.measurement_date as event_date,
    results.value
from {{ ref('stg_measurements') }} as results
semi join {{ people }} using (person_id)
inner join {{ ref('measurement_codes_read') }} as codes
    on
        results.test_code = codes.written_code
        and results.concept_id = codes.written_concept_id
        and results.unit = codes.written_unit
        and results.unit_concept_id = codes.unit_concept_id
where results.measurement_date is not null and results.drop_reason is null
{%- endmacro %}

{# One row for each ingredient of a fill that was not reversed. #}
{% macro fills_of(people) -%}
select
    if(fills.is_local, products.local_code_id, products.usual_code_id) as code_id,
    fills.person_id,
    fills.fill_date as event_date,
    greatest(
        least(fills.days_supply, if(fills.has_end_date, null, {{ max_supply() }})),
        {{ min_supply() }}
    )::smallint as days_supply,
    fills.is_reported
from {{ ref('drug_claims') }} as fills
semi join {{ people }} using (person_id)
inner join {{ ref('product_ingredients') }} as products on {{ is_code_of('fills', 'products') }}
anti join {{ ref('reversed_fills') }} as reversed
    on
        reversed.is_cancelled
        and fills.person_id = reversed.person_id
        and products.product_id = reversed.product_id
        and fills.fill_date = reversed.fill_date
        and fills.days_supply = reversed.days_supply
where fills.fill_date is not null and not fills.is_reversal
{%- endmacro %}
