-- noqa: disable=structure.using
with judged as (
    select
        trials.*,
        verdicts.verdict,
        verdicts.verdict_reason,
        verdicts.is_candidate,
        runs.database,
        runs.disease,
        runs.follow_up_days
    from {{ source('estimates', 'effect_estimates') }} as trials
    inner join {{ ref('verdicts') }} as verdicts using ({{ trial_key() }})
    inner join {{ source('estimates', 'runs') }} as runs using (run_id)
)

{{ published(stored('effect_estimates', 'judged')) }}
