select
    coalesce(diagnosis_groups.code_set_id, code_sets.code_set_id) as outcome_id,
    coalesce(diagnosis_groups.name, code_sets.name) as outcome,
    if(diagnosis_groups.name is null, code_sets.role, 'diagnosis_group') as role,
    code_sets.lag_days,
    settings.excludes_prior_outcome and code_sets.prior = 'exclude' as excludes_prior,
    exists(
        select 1 from {{ source('study', 'criteria') }} as criteria
        where criteria.code_set_id = code_sets.code_set_id and criteria.is_death
    ) as includes_death
from {{ source('study', 'code_sets') }} as code_sets
cross join {{ source('study', 'cohort_settings') }} as settings
left join {{ ref('diagnosis_groups') }} as diagnosis_groups on code_sets.is_all
where code_sets.role in ('outcome', 'negative_control')
union all
-- `all` itself has no events. It keeps the place that each of its groups takes in turn.
select
    code_set_id as outcome_id,
    name as outcome,
    role,
    lag_days,
    false as excludes_prior,
    false as includes_death
from {{ source('study', 'code_sets') }}
where is_all and exists (select 1 from {{ ref('diagnosis_groups') }})
order by outcome_id
