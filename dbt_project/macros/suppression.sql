-- noqa: disable=layout

{# Small-count suppression. Each macro expects a `min_cell_count` column, which `with_run` adds. #}

{# A stored table, each row beside the threshold that its own run was made with. #}
{% macro with_run(relation) -%}
(
    select stored.*, runs.min_cell_count
    from {{ relation }} as stored
    inner join {{ stored('runs') }} as runs using (run_id)
) as stored
{%- endmacro %}

{# True if any of the counts is from 1 to below the threshold. Never null. #}
{% macro is_small() -%}
{%- set test = ') between 1 and min_cell_count - 1' -%}
coalesce(({{ varargs | join(test ~ ' or (') }}{{ test }}, false)
{%- endmacro %}

{# The columns, each null where the condition holds. #}
{% macro withheld(condition) -%}
{% for column in varargs -%}
case when not ({{ condition }}) then {{ column }} end as {{ column }}{{ '' if loop.last else ', ' }}
{%- endfor %}
{%- endmacro %}

{# The counts, each null where it is small. #}
{% macro suppressed() -%}
{% for count in varargs -%}
{{ withheld(is_small(count), count) }}{{ '' if loop.last else ', ' }}
{%- endfor %}
{%- endmacro %}

{#
    For parts of a published total: true for the small parts, and for the next smallest as well
    while the hidden ones would add up to a small count.
#}
{% macro is_hidden_part(count, total_by, tie_break) -%}
{%- set smaller_parts -%}
sum({{ count }}) over (
    partition by {{ total_by }} order by {{ count }}, {{ tie_break }}
    rows between unbounded preceding and 1 preceding
)
{%- endset -%}
{{ is_small(count, smaller_parts) }}
{%- endmacro %}

{#
    For a running total: false where it is a small step from the last value shown before it, or
    from the end of the series. `start` is a value that readers know already.
#}
{% macro is_safe_step(total, start, end, series_by, position) -%}
list_contains(
    list_reduce(
        list({{ total }}) over (
            partition by {{ series_by }} order by {{ position }}
            rows between unbounded preceding and unbounded following
        ),
        lambda shown, next_total: case
            when {{ is_small('abs(next_total - shown[-1])', 'abs(next_total - (' ~ end ~ '))') }}
                then shown
            else list_append(shown, next_total)
        end,
        [cast({{ start }} as bigint)]
    ),
    {{ total }}
)
{%- endmacro %}
