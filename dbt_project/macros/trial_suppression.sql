-- noqa: disable=layout

{# What identifies one trial of one run, in every table of a screen. #}
{% macro trial_key() -%}
run_id, level, drug_id, drug_name, outcome, comparator, propensity_model
{%- endmacro %}

{# An arm's events are hidden if few had the event, or few did not. #}
{% macro has_small_events(arm) -%}
{{ is_small('n_' ~ arm, 'events_' ~ arm, 'n_' ~ arm ~ ' - events_' ~ arm) }}
{%- endmacro %}

{#
    A risk difference is kept beside one hidden count, since the other arm's weighted risk is hidden
    with it. It is not when the other arm's risk is known or nearly so: none, all, or a small count.
#}
{% macro gives_events_away() -%}
(
    {{ is_small('n_users', 'n_comparators') }}
    {%- for arm, other in [('users', 'comparators'), ('comparators', 'users')] %}
    or (
        {{ has_small_events(arm) }}
        and coalesce(least(events_{{ other }}, n_{{ other }} - events_{{ other }}), 0) < min_cell_count
    )
    {%- endfor %}
)
{%- endmacro %}

{# The counts and effect of a comparison, given `hides_n_<arm>` and `hides_events_<arm>`. #}
{% macro published_effect() -%}
{{ withheld('hides_n_users', 'n_users') }},
{{ withheld('hides_n_comparators', 'n_comparators') }},
{{ withheld('hides_events_users', 'events_users') }},
{{ withheld('hides_events_comparators', 'events_comparators') }},
{{ withheld('hides_events_users or hides_events_comparators', 'person_years_users', 'person_years_comparators', 'risk_users', 'risk_comparators') }},
{{ withheld(gives_events_away(), 'risk_difference', 'standard_error', 'ci_lower', 'ci_upper', 'p_value') }}
{%- endmacro %}

{# A stored table about trials, beside what its trial hides. #}
{% macro with_trial(relation) -%}
(
    select stored.*, trials.* exclude ({{ trial_key() }})
    from {{ relation }} as stored
    inner join {{ ref('trial_disclosure') }} as trials using ({{ trial_key() }})
) as stored
{%- endmacro %}
