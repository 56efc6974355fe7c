select
    code_sets.code_set_id as outcome_id,
    code_sets.name as outcome,
    code_sets.role,
    code_sets.lag_days,
    settings.excludes_prior_outcome and code_sets.prior = 'exclude' as excludes_prior,
    exists(
        select 1 from {{ source('study', 'criteria') }} as criteria
        where criteria.code_set_id = code_sets.code_set_id and criteria.is_death
    ) as includes_death
from {{ source('study', 'code_sets') }} as code_sets
cross join {{ source('study', 'cohort_settings') }} as settings
where code_sets.role in ('outcome', 'negative_control')
order by outcome_id
