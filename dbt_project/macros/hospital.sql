{# Bill types 11x and 12x are a hospital's inpatient bills. Null where there is no bill type. #}
{% macro is_inpatient_bill(bill_type) -%}
    regexp_matches(nullif(trim({{ bill_type }}), ''), '^0?1[12]')
{%- endmacro %}

{# CMS's places of service: inpatient hospital, psychiatric facility and rehabilitation facility. #}
{% macro is_inpatient_place(place) -%}
    try_cast({{ place }} as integer) in (21, 51, 61)
{%- endmacro %}
