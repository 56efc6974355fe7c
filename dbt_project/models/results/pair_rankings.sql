-- From published values alone, so that a rank tells nothing that is hidden.
with pairs as (
    select
        run_id,
        level,
        drug_id,
        drug_name,
        outcome,
        verdict,
        is_first_pass,
        if(status = 'ok', coalesce(calibrated_risk_ratio, risk_ratio), null) as best_ratio,
        adjusted_risk_difference,
        q_value,
        case
            when verdict = 'candidate' then 1
            when verdict = 'unreliable' then 6
            when direction = 'benefit' then 2
            when verdict = 'harm' then 5
            when direction = 'harm' then 4
            else 3
        end as tier,
        -- It rises from the clearest benefit to the clearest harm.
        sign(best_ratio - 1) * -ln(greatest(coalesce(calibrated_p_value, p_value), 1e-300))
            as evidence_of_harm
    from {{ ref('effect_estimates') }}
    where is_primary
)

select
    run_id,
    level,
    drug_id,
    drug_name,
    outcome,
    row_number() over (
        partition by run_id, level, drug_id order by tier, evidence_of_harm, best_ratio, outcome
    ) as rank_for_drug,
    row_number() over (
        partition by run_id, outcome order by tier, evidence_of_harm, best_ratio, level, drug_id
    ) as rank_for_outcome,
    verdict,
    is_first_pass,
    best_ratio as risk_ratio,
    adjusted_risk_difference,
    q_value
from pairs
