{#
    DuckDB replaces a table or view atomically, so one statement does what dbt's own
    materializations do with a copy, two renames and several catalogue queries. It is written
    to target/run, from where warehouse/recordings.py keeps it.
#}
{% macro replace_relation(type) %}
    {%- set relation = this.incorporate(type=type) -%}
    {%- set existing = load_cached_relation(this) -%}
    {% if pre_hooks %}{{ run_hooks(pre_hooks) }}{% endif %}
    {% if existing is not none and existing.type != type %}
        {% do adapter.drop_relation(existing) %}
    {% endif %}
    {% if config.get('contract').enforced %}
        {% do get_assert_columns_equivalent(compiled_code) %}
    {% endif %}
    {% set sql = 'create or replace ' ~ type ~ ' ' ~ relation ~ ' as (\n' ~ compiled_code ~ '\n);'
        ~ describing_statements(relation) %}
    {% do write(sql) %}
    {% set response, _ = adapter.execute(sql) %}
    {% do store_result('main', response=response) %}
    {% if post_hooks %}{{ run_hooks(post_hooks) }}{% endif %}
    {% if pre_hooks or post_hooks %}
        {% call statement('open_transaction') %}select 1{% endcall %}
        {% do adapter.commit() %}
    {% endif %}
    {{ return({'relations': [relation]}) }}
{% endmacro %}

{% macro describing_statements(relation) %}
    {% if config.persist_relation_docs() and model.description %}
        comment on {{ relation.type }} {{ relation }}
        is '{{ model.description | replace("'", "''") }}';
    {% endif %}
    {% for column in model.columns.values() if config.persist_column_docs() %}
        comment on column {{ relation }}.{{ adapter.quote(column.name) }}
        is '{{ column.description | replace("'", "''") }}';
    {% endfor %}
{% endmacro %}

{% materialization table, adapter='duckdb' %}
    {{ return(replace_relation('table')) }}
{% endmaterialization %}

{% materialization view, adapter='duckdb' %}
    {{ return(replace_relation('view')) }}
{% endmaterialization %}
