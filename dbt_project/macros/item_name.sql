{# What messages call an item of a code set. Null for an ICD range. #}
{% macro item_name() -%}
    coalesce('concept ' || concept_id, vocabulary || ' ' || first_code)
{%- endmacro %}
