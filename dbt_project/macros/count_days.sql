{# How many days from first_day through last_day have their bit set, in one block of `calendars`. #}
{% macro count_days(bits, first_day, last_day) -%}
    bit_count({{ bits }} >> greatest({{ first_day }} - 64 * calendars.block, 0)::ubigint)
    - bit_count({{ bits }} >> greatest({{ last_day }} + 1 - 64 * calendars.block, 0)::ubigint)
{%- endmacro %}
