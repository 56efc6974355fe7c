with redraws as (
    select
        {{ trial_key() }},
        avg(n_covariates) as n_covariates,
        avg(n_unbalanced_before) as n_unbalanced_before,
        avg(n_unbalanced_after) as n_unbalanced_after,
        avg(n_unbalanced_after / n_covariates) as unbalanced_share
    from {{ ref('redraw_estimates') }}
    group by all
)

select
    effects.run_id,
    effects.level,
    effects.drug_id,
    effects.drug_name,
    effects.outcome,
    effects.comparator,
    effects.propensity_model,
    effects.protocol,
    effects.n_users,
    effects.n_comparators,
    coalesce(redraws.n_unbalanced_before, effects.n_unbalanced_before) as n_unbalanced_before,
    coalesce(redraws.n_unbalanced_after, effects.n_unbalanced_after) as n_unbalanced_after,
    coalesce(redraws.n_covariates, effects.n_covariates) as n_covariates,
    100 * coalesce(redraws.unbalanced_share, effects.n_unbalanced_after / effects.n_covariates)
        as unbalanced_percent,
    effects.crude_risk_difference,
    effects.risk_difference,
    effects.q_value,
    effects.verdict,
    effects.direction is not null as is_significant
from {{ ref('effect_estimates') }} as effects
left join redraws
    on
        effects.run_id = redraws.run_id
        and effects.level = redraws.level
        and effects.drug_id = redraws.drug_id
        and effects.outcome = redraws.outcome
        and effects.comparator = redraws.comparator
        and effects.propensity_model = redraws.propensity_model
