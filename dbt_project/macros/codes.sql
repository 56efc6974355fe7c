{# Text as an identifier: without padding, or the ".0" that a number gains in a spreadsheet. #}
{% macro clean_id(text) -%}
    nullif(regexp_replace(trim({{ text }}), '^(\d+)\.0+$', '\1'), '')
{%- endmacro %}

{# OMOP's names for ICD-9-CM, and for ICD-10 with its national versions. #}
{% macro icd_vocabularies() -%}
    ('ICD9CM', 'ICD10CM', 'ICD10', 'ICD10GM', 'ICD10CN', 'CIM10', 'KCD7')
{%- endmacro %}

{# The 5-4-2 form of a dashed NDC, or of one that lost its zeros. Other text stays as it is. #}
{% macro ndc11(text) -%}
    case
        when regexp_full_match({{ text }}, '\d{11}') then {{ text }}
        when regexp_full_match({{ text }}, '\s*0?\d{1,11}(\.0+)?\s*')
            then right('0000000000' || {{ clean_id(text) }}, 11)
        when regexp_full_match({{ text }}, '\s*0?\d{4,5}-[\d*]{3,4}-\d{1,2}\s*')
            then
                right('0' || split_part(trim({{ text }}), '-', 1), 5)
                || lpad(replace(split_part({{ text }}, '-', 2), '*', '0'), 4, '0')
                || lpad(split_part(trim({{ text }}), '-', 3), 2, '0')
        else upper(trim({{ text }}))
    end
{%- endmacro %}

{# Whether a route, dose form or product name says that the drug stays where it is put. #}
{% macro acts_locally(text) -%}
    coalesce(
        regexp_matches(
            lower({{ text }}),
            '\b(topical|cutaneous|external|ophth(almic)?|ocular|intravitreal|eye|otic|auricular|ear'
            || '|(intra)?nasal|vaginal|dental|cream|ointment|lotion|shampoo|mouthwash|toothpaste'
            || '|medicated (pad|soap|liquid soap)|irrigation)\b'
        )
        and not regexp_matches(
            lower({{ text }}), 'oral (tablet|capsule|solution|suspension)|transdermal|intravenous'
        ),
        false
    )
{%- endmacro %}

{# OMOP's names for the systems in which claims record procedures. #}
{% macro procedure_vocabularies() -%}
    ('CPT4', 'HCPCS', 'ICD9Proc', 'ICD10PCS')
{%- endmacro %}

{# The version hint of a claim from October 2019 on, whose ICD-10 codes CCS may not know. #}
{% macro after_ccs() %}-11{% endmacro %}
