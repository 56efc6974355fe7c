{% set status_meanings = {
    'ok': "Passed every diagnostic.",
    'no_comparators': "One arm is empty.",
    'too_few_events': "Both arms together have too few events to estimate a risk.",
    'too_few_comparators': "The pool is too small to redraw comparators from.",
    'too_few_people': "An arm's effective sample size is too small to judge balance.",
    'inseparable': "Another ingredient nearly always starts with this one.",
    'no_overlap': "Users and comparators are too different to compare.",
    'extreme_weights': "A few people carry too much of an arm's weight.",
    'unbalanced': "The arms still differ after weighting.",
    'short_follow_up': "Too few people are followed to the end of follow-up.",
    'competing_death': "Only the living can have the outcome, so deaths may explain the difference.",
    'harmful_comparators': "It looks helpful only beside comparators that look harmful.",
    'failed': "The estimate could not be computed.",
} %}

with trials as (
    select
        trials.*,
        runs.looks_ahead
    from {{ source('estimates', 'effect_estimates') }} as trials
    inner join {{ source('estimates', 'runs') }} as runs on trials.run_id = runs.run_id
),

-- Any one of these sentences makes a finding doubtful. They are published, so they hold no count.
doubted as (
    select
        *,
        concat_ws(
            ' ',
            case own_indication
                when 'listed'
                    then 'The drug tables list this outcome as an indication of the drug, so its '
                        || 'users may have had it before it was coded.'
                when 'apparent'
                    then 'This outcome seems to be an indication of the drug: it is coded far more '
                        || 'often just before its starts, so other users may have had it uncoded.'
            end,
            case
                when class_challenge = 'failed'
                    then 'Most of the benefit vanished against drugs of its own class: it may be '
                        || 'a class effect, or reflect why such drugs are prescribed.'
            end,
            case
                when lag_challenge = 'failed'
                    then 'Most of the benefit vanished when early outcomes were left out: people '
                        || 'who were about to fall ill may have been given other drugs.'
            end,
            case
                when time_course = 'fades'
                    then 'The effect faded among people who stayed on the drug. Late coding does '
                        || 'that: an outcome that is present before it is coded steers '
                        || 'prescribing. So does a truly acute effect; if one is expected, set '
                        || '`acute: true` on the outcome.'
            end,
            case
                -- Only an acute outcome's finding has no time course.
                when ci_lower > 0.2 and risk_ratio > 2.5 and time_course is not null
                    then 'A harm this large and common would have shown in the drug''s trials. '
                        || 'More likely it is given to people who have the outcome before it is '
                        || 'coded.'
            end,
            case
                when
                    calibration = 'screen'
                    and direction is not null
                    and if(direction = 'benefit', ci_upper >= 0, ci_lower <= 0)
                    then 'It appears only after calibration by negative controls.'
            end,
            case pool_audit
                when 'mostly_flagged'
                    then 'Over half the drugs seem to move this outcome, so no pool of inert '
                        || 'comparators could be found.'
                when 'like_other_drugs'
                    then 'It does not stand out from drugs that seem inert, so its comparators '
                        || 'may be the cause.'
            end,
            case
                when looks_ahead
                    then 'This design looks into the future, which can fake an effect.'
            end,
            case
                when direction = 'benefit' and not is_primary
                    then 'This is a secondary analysis, which cannot make a candidate.'
            end,
            case when is_first_pass then 'It had only the first pass.' end
        ) as doubts
    from trials
),

decided as (
    select
        *,
        case
            when coalesce(status, '') <> 'ok' then 'unreliable'
            when direction is null and own_indication is null then 'no_clear_effect'
            when doubts <> '' then 'doubtful'
            when direction = 'benefit' then 'candidate'
            else 'harm'
        end as verdict
    from doubted
)

select
    {{ trial_key() }},
    verdict,
    concat_ws(
        ' ',
        case mortality
            when 'lower' then 'Users lived longer: their mortality was clearly lower.'
            when 'higher' then 'Users died sooner: their mortality was clearly higher.'
        end,
        case
            when verdict = 'unreliable'
                then case status
                        {% for status, meaning in status_meanings.items() %}
                            when '{{ status }}' then '{{ meaning | replace("'", "''") }}'
                        {% endfor %}
                        else 'It failed a diagnostic.'
                    end
            when direction is null
                then 'Chance or bias could explain the difference, given how many trials were run.'
            else 'Users had ' || if(direction = 'benefit', 'fewer', 'more')
                || ' outcomes than chance explains, and the diagnostics passed.'
        end,
        case when verdict = 'doubtful' then doubts end,
        case
            when time_course = 'untested'
                then 'Whether the effect lasts could not be tested: too few people stayed on '
                    || 'their drug, or had the outcome.'
        end,
        case
            when pool_audit = 'not_audited' and direction is not null
                then 'Too few drugs passed their diagnostics to tell whether its comparators are '
                    || 'inert.'
        end,
        'These side analyses could not be computed: ' || failed_analyses || '.'
    ) as verdict_reason,
    verdict = 'candidate' as is_candidate
from decided
