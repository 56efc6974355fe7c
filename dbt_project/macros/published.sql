-- noqa: disable=layout

{# Every run's rows of a stored table, with those that only an earlier results.duckdb had. #}
{% macro stored(name, rows=none) -%}
(
    select * from {{ rows or source('estimates', name) }}
    union all by name
    select * from restored.{{ name }}
)
{%- endmacro %}

{#
    A model's whole select: the columns that its YAML declares, from `rows` or else the stored table
    of its name, under their rules of disclosure. `of_trial` adds the columns of `trial_arms`.
#}
{% macro published(rows=none, of_trial=false) -%}
{%- set rows = rows or stored(model.name) -%}
{%- set with_limits -%}
{{ rows }} as stored
inner join {{ ref('disclosure_limits') }} as limits using (run_id)
{% if of_trial %}left join {{ ref('trial_arms') }} as trials using ({{ trial_key() }}){% endif %}
{%- endset -%}
{%- if model.tags | list in (['literature'], ['preclinical']) -%}
{{ declared_columns(rows) }}
{%- else -%}
{{ disclosed(model.columns, with_limits, 'hides_trial_events' if of_trial else 'false') }}
{%- endif -%}
{%- endmacro %}

{# For rows that hold nothing about people. #}
{% macro declared_columns(rows) -%}
select {% for name in model.columns %}"{{ name }}"{{ '' if loop.last else ', ' }}{% endfor %}
from {{ rows }}
{%- endmacro %}

{# What identifies one trial of one run, in every table of a screen. #}
{% macro trial_key() -%}
run_id, level, drug_id, drug_name, outcome, comparator, propensity_model
{%- endmacro %}
