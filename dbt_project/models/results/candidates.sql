select
    {{ trial_key() }},
    row_number() over (
        partition by run_id, outcome
        order by q_value nulls last, risk_difference, level, drug_id
    ) as candidate_rank,
    n_users,
    risk_difference,
    ci_lower,
    ci_upper,
    q_value,
    hazard_ratio,
    hr_ci_lower,
    hr_ci_upper,
    e_value,
    is_calibrated,
    has_unequal_loss,
    challenge
from {{ ref('effect_estimates') }}
where is_candidate
