{#- Merges the spans of each key that overlap.

    A span runs from start_date up to stop_date, the first day that it does not cover. `latest`
    names a further column, whose greatest value for the key goes into every merged span.
    Only the rows that open a merged span pass through the second window. -#}
{% macro merge_spans(spans, keys, latest=none) -%}
select
    {{ keys }},
    start_date,
    coalesce(lead(covered_until) over in_order, last_stop_date) as stop_date,
    {% if latest %}latest_value as {{ latest }},{% endif %}
    covered_until as previous_stop_date,
    covered_until is null as is_first
from (
    select
        {{ keys }},
        start_date,
        max(stop_date) over (
            partition by {{ keys }} order by start_date
            rows between unbounded preceding and 1 preceding
        ) as covered_until,
        {% if latest %}max({{ latest }}) over every_span as latest_value,{% endif %}
        max(stop_date) over every_span as last_stop_date
    from {{ spans }}
    window every_span as (
        partition by {{ keys }} order by start_date
        rows between unbounded preceding and unbounded following
    )
    qualify covered_until is null or start_date >= covered_until
)
window in_order as (partition by {{ keys }} order by start_date)
{%- endmacro %}
