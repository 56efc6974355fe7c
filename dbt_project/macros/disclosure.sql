-- noqa: disable=layout

{#
    Disclosure control. It is plain Jinja, so that Python can apply it to what a dry run shows.
    `rows` has the columns `min_cell_count` and `round_to`, and each column's `meta` has its rule:

    count       people, or index_dates or rows, which are judged by the people in `<column>_people`.
                It is hidden if small, and otherwise rounded. `hides_<column>` is true if hidden.
    out_of      The count that this one is a part of. It is also hidden if the rest is small.
    optional    A null in this count means that it does not apply, not that it was hidden.
    hidden_if   SQL. By default a real number is hidden if any count of its row or trial is.
    share_of    SQL for the count that it is a share of. It becomes a ratio of rounded counts.
    digits      How many significant digits a real number keeps: 3 by default.
    exact       True, or SQL that is true, where it is not about people.
#}
{% macro disclosed(columns, rows, hides_trial='false') -%}
{%- set counts = columns.values() | selectattr('meta') | selectattr('meta.count') | list -%}
{%- set hides_any -%}
{% for count in counts %}hides_{{ count.name }} or {% endfor %}{{ hides_trial }}
{%- endset -%}
select
{%- for name, column in columns.items() %}
    {%- set rule = column.meta or {} %}
    {%- set is_real = column.data_type == 'double' %}
    case
        when min_cell_count <= 1 or {{ rule.exact or 'false' }} then "{{ name }}"
    {%- if rule.count %}
        when not hides_{{ name }} then {{ rounded(name) }}::{{ column.data_type }}
    {%- elif is_real %}
        when not ({{ rule.hidden_if or hides_any }})
            then {{ significant(as_ratio(name, rule.share_of), rule.digits or 3) }}
    {%- elif column.data_type not in ('bigint', 'integer') %}
        when not ({{ rule.hidden_if or 'false' }}) then "{{ name }}"
    {%- endif %}
    end as "{{ name }}"{{ '' if loop.last else ',' }}
{%- endfor %}
from (
    select *{% for count in counts %},
        {{ is_hidden(count.name, count.meta) }} as hides_{{ count.name }}
    {%- endfor %}
    from {{ rows }}
)
{%- endmacro %}

{% macro is_hidden(count, rule) -%}
{%- set people = count if rule.count == 'people' else 'coalesce(%s_people, %s)' % (count, count) -%}
coalesce(
    ({{ count }} > 0 and {{ people }} < min_cell_count)
    {% if rule.out_of %}or {{ rule.out_of }} - {{ count }} between 1 and min_cell_count - 1{% endif %}
    or {{ rule.hidden_if or 'false' }},
    {{ not rule.optional }}
)
{%- endmacro %}

{# To the nearest multiple of round_to, but never from the threshold to below it. #}
{% macro rounded(count) -%}
round_to * if(
    {{ count }} >= min_cell_count,
    greatest(round({{ count }} / round_to), ceil(min_cell_count / round_to)),
    round({{ count }} / round_to)
)
{%- endmacro %}

{% macro as_ratio(share, total) -%}
{%- if total -%}
coalesce({{ rounded('round(' ~ share ~ ' * ' ~ total ~ ')') }} / nullif({{ rounded(total) }}, 0), {{ share }})
{%- else %}"{{ share }}"{% endif -%}
{%- endmacro %}

{% macro significant(value, digits) -%}
printf('%.*e', {{ digits }} - 1, {{ value }})::double
{%- endmacro %}

{# The exact SMD of a yes/no covariate would undo the rounding of its means, so they give it. #}
{% macro rounded_smd(smd, p, q) -%}
{%- set variance = '(%s * (1 - %s) + %s * (1 - %s)) / 2' % (p, p, q, q) -%}
if(
    min_cell_count > 1 and n_with_users is not null,
    {{ significant('(%s - %s) / sqrt(greatest(%s, 1e-8))' % (p, q, variance), 3) }},
    {{ smd }}
)
{%- endmacro %}

{% macro published_balance() -%}
{#
    A mean of log(1 + days) can rest on a few people, and be solved for them. One person adds
    under 6 to its total, since a baseline is about a year.
#}
{%- set with_small_totals -%}
(
    select
        balance.*,
        {% for arm in ['users', 'comparators'] %}
        ends_with(covariate, '(log)') and mean_{{ arm }} > 0
            and mean_{{ arm }} * trial_n_{{ arm }} < 6 * min_cell_count{{ '' if loop.last else ' or' }}
        {% endfor %} as has_small_total
    from {{ stored(model.name) }} as balance
    inner join {{ ref('disclosure_limits') }} as limits using (run_id)
    left join {{ ref('trial_arms') }} as trials using ({{ trial_key() }})
)
{%- endset -%}
with balance as (
    {{ published(with_small_totals, of_trial=true) }}
),

remade as (
    select
        balance.* exclude (smd_before, smd_after),
        {{ rounded_smd('smd_before', 'mean_users', 'mean_comparators') }} as smd_before,
        {{ rounded_smd('smd_after', 'weighted_mean_users', 'weighted_mean_comparators') }}
            as smd_after
    from balance
    inner join {{ ref('disclosure_limits') }} as limits on balance.run_id = limits.run_id
)

{{ declared_columns('remade') }}
{%- endmacro %}
