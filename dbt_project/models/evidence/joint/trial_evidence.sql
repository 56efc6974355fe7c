with trials as (
    select
        *,
        coalesce(direction = 'benefit', false) as is_benefit,
        row_number() over (
            partition by linked_disease, level, drug_id
            order by
                is_candidate desc,
                is_benefit desc,
                verdict = 'harm' desc,
                direction is not null desc,
                status = 'ok' desc,
                q_value asc nulls last,
                outcome asc
        ) = 1 as is_shown
    from {{ newest_linked('effect_estimates', 'screen', 'outcome') }}
    where is_primary
)

select
    linked_disease as disease,
    level,
    case when level = 'ingredient' then linked_key else level || ':' || drug_id end as drug_key,
    drug_id,
    drug_name,
    run_id as screen_run_id,
    protocol,
    outcome,
    status,
    challenge,
    verdict,
    verdict_reason,
    direction,
    is_candidate,
    is_benefit,
    n_users,
    risk_difference,
    ci_lower,
    ci_upper,
    hazard_ratio,
    q_value,
    n_unbalanced_after,
    e_value,
    bool_or(verdict = 'harm') over drug_trials as has_harm,
    coalesce(bool_or(mortality = 'higher') over drug_trials, false) as has_more_deaths,
    max(case when status = 'ok' then -risk_difference / nullif(standard_error, 0) end)
        over drug_trials as benefit_z
from trials
window drug_trials as (partition by linked_disease, level, drug_id)
qualify is_shown
