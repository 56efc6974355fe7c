with visits as not materialized (
    select
        *,
        -- Inpatient visit, emergency room and inpatient visit, inpatient hospital, intensive care.
        visit_concept_id in (9201, 262, 8717, 32037) or visit_concept_id in (
            select ancestry.descendant_concept_id
            from {{ source('vocabulary', 'concept_ancestry') }} as ancestry
            where ancestry.ancestor_concept_id = 9201
        ) as is_inpatient
    from {{ source('omop', 'omop_visit_occurrence') }}
),

inpatient_visits as (
    select distinct person_id, visit_occurrence_id from visits
    where is_inpatient
),

other_domains as not materialized (
    {% for table, domain in [
        ('omop_procedure_occurrence', 'procedure'),
        ('omop_observation', 'observation'),
        ('omop_measurement', 'measurement'),
    ] %}
        select
            '{{ table }}' as source_table,
            {{ 'value_as_number is not null' if domain == 'measurement' else 'false' }}
                as has_result,
            person_id,
            visit_occurrence_id,
            {{ domain }}_date as claim_date,
            {{ domain }}_concept_id as concept_id,
            {{ domain }}_source_concept_id as source_concept_id,
            coalesce({{ domain }}_source_value, '') as source_value
        from {{ source('omop', table) }}
        {% if domain == 'measurement' %}
            -- Such a row is a diagnosis too if it has an ICD code, as a class of body mass does.
            where
                not has_result
                or regexp_matches(source_value, '(?i)^\s*(ICD|[A-Z]\d\d\.?\w*\s*$)')
        {% endif %}
        {{ 'union all' if not loop.last }}
    {% endfor %}
),

icd_concepts as (
    select distinct concept_id from {{ source('vocabulary', 'concept') }}
    where vocabulary_id in {{ icd_vocabularies() }}
),

icd_targets as (
    select distinct concept_id from {{ ref('stg_icd_mappings') }}
),

records as not materialized (
    select
        'omop_condition_occurrence' as source_table,
        person_id,
        visit_occurrence_id,
        condition_start_date as claim_date,
        condition_concept_id as concept_id,
        condition_source_concept_id as source_concept_id,
        condition_source_value as source_value,
        -- The types of inpatient claim headers and details, in the old and the new vocabulary.
        condition_type_concept_id between 38000183 and 38000214
        or condition_type_concept_id between 32853 and 32855 as has_inpatient_type,
        true as is_diagnosis,
        -- A primary status, or in the old vocabulary the type of a primary or first position.
        condition_status_concept_id between 32901 and 32903 or condition_type_concept_id in (
            38000183, 38000184, 38000199, 38000200, 38000215, 38000230,
            44786627, 44786628, 45756835, 45756843
        ) as is_primary,
        -- "Preliminary diagnosis", in the new and the old vocabulary.
        condition_status_concept_id in (32899, 4033240) and not (
            select settings.count_preliminary_diagnoses
            from {{ source('source_settings', 'source_settings') }} as settings
        ) as is_preliminary
    from {{ source('omop', 'omop_condition_occurrence') }}
    union all by name
    select
        other_domains.*,
        false as has_inpatient_type,
        other_domains.source_table = 'omop_procedure_occurrence' as is_procedure,
        coalesce(other_domains.source_concept_id, 0) in (0, other_domains.concept_id)
            as lacks_source_concept,
        icd_concepts.concept_id is not null
        or regexp_matches(other_domains.source_value, '(?i)^\s*ICD\W?(9|10)\W?(CM)?[\W_]+\w\d')
        -- Without its dot an ICD code can pass for CPT or HCPCS, which has no Z codes.
        or regexp_matches(
            other_domains.source_value, '(?i)(^|[^\w.])(V\d\d\.|Z\d\d\.?)\w{1,4}($|[^\w.])'
        )
        -- Other systems' procedures, such as OPCS's K40.1, are spelt like ICD-10 even with it.
        or (
            not is_procedure and regexp_matches(
                other_domains.source_value,
                '(?i)^\s*E?\d{3}\.\d\d?\s*$|(^|[^\w.])[A-Z]\d\w\.\w{1,4}($|[^\w.])'
            )
        )
        or (icd_targets.concept_id is not null and (lacks_source_concept or not is_procedure))
            as is_diagnosis
    from other_domains
    left join icd_concepts on other_domains.source_concept_id = icd_concepts.concept_id
    left join icd_targets on other_domains.concept_id = icd_targets.concept_id
)

select  -- noqa: AM07
    if(records.has_result, null, records.source_table) as source_table,
    records.person_id,
    records.claim_date,
    inpatient_visits.person_id is not null or records.has_inpatient_type as is_inpatient,
    case
        when records.is_diagnosis and records.is_preliminary is not true
            then [coalesce(records.source_value, '')]
    end as diagnosis_codes,
    coalesce(records.is_primary, false) as is_primary,
    case when records.is_procedure and not records.is_diagnosis then [records.source_value] end
        as procedure_codes,
    not records.is_diagnosis
    and records.source_table = 'omop_observation'
    and greatest(records.concept_id, records.source_concept_id, 0) > 0 as is_observation,
    coalesce(records.concept_id, 0) as concept_id,
    records.source_concept_id,
    case
        when records.is_preliminary then 'preliminary diagnosis'
        when not (records.is_diagnosis or records.is_procedure or is_observation)
            then 'not an ICD diagnosis'
    end as drop_reason
from records
left join inpatient_visits
    on
        records.person_id = inpatient_visits.person_id
        and records.visit_occurrence_id = inpatient_visits.visit_occurrence_id
union all by name
select
    'omop_visit_occurrence' as source_table,
    person_id,
    visit_start_date as claim_date,
    case when is_inpatient then visit_start_date end as admission_date,
    visit_end_date as discharge_date,
    is_inpatient
from visits
