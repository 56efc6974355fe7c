with flagged as (
    select
        pairs.*,
        pairs.status <> 'ok' or exists (
            select 1 from {{ ref('trial_disclosure') }} as trials
            where trials.trial_hides_risks
                and (trials.run_id, trials.drug_id, trials.outcome)
                = (pairs.run_id, pairs.drug_id, pairs.outcome)
        ) as hides_risks
    from {{ stored('synergy_estimates') }} as pairs
)

select
    run_id,
    level,
    drug_id,
    drug_name,
    outcome,
    propensity_model,
    status,
    first_drug_name,
    second_drug_name,
    {{ withheld(
        'hides_risks',
        'risk_combination', 'risk_first_alone', 'risk_second_alone', 'risk_neither',
        'risk_difference_vs_first', 'risk_difference_vs_second'
    ) }},
    interaction_ratio,
    ci_lower,
    ci_upper,
    p_value,
    q_value,
    is_synergistic
from flagged
