with analyses as (
    select
        *,
    {% for arm in ['users', 'comparators'] %}
        max(events_{{ arm }}) filter (where analysis = 'death') over trial as deaths_{{ arm }},
        events_{{ arm }} - deaths_{{ arm }} as survivors_{{ arm }},
        trial_events_{{ arm }} + deaths_{{ arm }} - events_{{ arm }}
            as with_both_{{ arm }}{{ '' if loop.last else ',' }}
    {% endfor %}
    from {{ with_trial(stored('secondary_estimates')) }}
    window trial as (partition by {{ trial_key() }})
),

-- An analysis counts nearly the same people and events as its trial, so each gap is a count too.
flagged as (
    select
        *,
    {% for arm in ['users', 'comparators'] %}
        {{ is_small('n_' ~ arm, 'abs(trial_n_' ~ arm ~ ' - n_' ~ arm ~ ')') }} as hides_n_{{ arm }},
        {{ has_small_events(arm) }} or case
            when analysis in ('death', 'loss_of_enrolment') then false
            when trial_hides_risks then true
            when {{ is_small('abs(trial_events_' ~ arm ~ ' - events_' ~ arm ~ ')') }} then true
            when analysis = 'outcome_or_death'
                then {{ is_small('deaths_' ~ arm, 'with_both_' ~ arm, 'survivors_' ~ arm) }}
            else false
        end as hides_events_{{ arm }}{{ '' if loop.last else ',' }}
    {% endfor %}
    from analyses
)

select
    {{ trial_key() }},
    analysis,
    status,
    {{ published_effect() }}
from flagged
