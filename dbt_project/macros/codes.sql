{# Text as an identifier: without padding, or the ".0" that a number gains in a spreadsheet. #}
{% macro clean_id(text) -%}
    nullif(regexp_replace(trim({{ text }}), '^(\d+)\.0+$', '\1'), '')
{%- endmacro %}

{# What the data quality report calls a fill's code. #}
{% macro drug_code_label(ndc, concept_id) -%}
    coalesce({{ clean_id(ndc) }}, 'concept ' || nullif({{ concept_id }}, 0), '(empty)')
{%- endmacro %}

{# OMOP's names for ICD-9-CM, and for ICD-10 with its national versions. #}
{% macro icd_vocabularies() -%}
    ('ICD9CM', 'ICD10CM', 'ICD10', 'ICD10GM', 'ICD10CN', 'CIM10', 'KCD7')
{%- endmacro %}

{# OMOP's names for the systems in which claims record procedures. #}
{% macro procedure_vocabularies() -%}
    ('CPT4', 'HCPCS', 'ICD9Proc', 'ICD10PCS')
{%- endmacro %}

{# The version hint of a claim from October 2019 on, whose ICD-10 codes CCS may not know. #}
{% macro after_ccs() %}-11{% endmacro %}

{# One spelling for a unit: mg/dL, MG/DL and mg / dl are the same. Null for none. #}
{% macro clean_unit(text) -%}
    nullif(
        replace(
            regexp_replace(regexp_replace(lower({{ text }}), '[\s\[\]]', '', 'g'), '^[µμ]|^mc', 'u'),
            'percent',
            '%'
        ),
        ''
    )
{%- endmacro %}

{# Whether a result lies strictly within the limits of a criterion, which may have none. #}
{% macro is_within_limits(value, criteria) -%}
    ({{ criteria }}.above is null or {{ value }} > {{ criteria }}.above)
    and ({{ criteria }}.below is null or {{ value }} < {{ criteria }}.below)
{%- endmacro %}
