-- noqa: disable=layout

{# Every run's rows of a stored table, with those that only an earlier results.duckdb had. #}
{% macro stored(name, rows=none) -%}
(
    select * from {{ rows or source('estimates', name) }}
    union all by name
    select * from restored.{{ name }}
)
{%- endmacro %}

{# The columns that the model's YAML declares, from the stored table of its name. #}
{% macro published(rows=none) -%}
select {{ declared_columns() }} from {{ rows or stored(model.name) }}
{%- endmacro %}

{% macro declared_columns() -%}
{% for name in model.columns %}"{{ name }}"{{ '' if loop.last else ', ' }}{% endfor %}
{%- endmacro %}
