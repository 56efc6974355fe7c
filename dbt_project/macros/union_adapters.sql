{#
    Appends, by column name, the rows of every model called stg_<format>__<entity>.

    dbt lists models only after it has fixed their order, so the built-in adapters cannot be reached
    by ref(): their SQL is inlined, and may select only from sources and from what the calling
    model depends on. A study's own adapter is an ordinary parent.

    People on the other side of a holdout are left out here, so that they can sway no later model.
#}
{% macro union_adapters(entity, everyone=false) -%}
    {%- set kept = '' if everyone
        else 'anti join %s using (person_id)' % ref('people_set_aside') -%}
    {%- set custom = 'stg_custom__' ~ entity -%}
    union all by name
    select * from {{ ref(custom) }} {{ kept }}
    {% for node in (graph.nodes.values() if execute else []) | sort(attribute='name') -%}
        {% if node.resource_type == 'model' and node.package_name == 'reindicate'
            and node.name.endswith('__' ~ entity) and node.name != custom %}
            union all by name
            select * from ({{ render(node.raw_code) }}) {{ kept }}
        {% endif %}
    {%- endfor %}
{%- endmacro %}
