-- noqa: disable=structure.using
with trials as (
    select * from {{ ref('trial_evidence') }}
    where level = 'ingredient'
),

scores as (
    select
        disease,
        drug_key,
        'screen' as method,
        bool_or(is_benefit) as is_benefit,
        max(benefit_z) as score
    from trials
    group by disease, drug_key
    union all by name
    select
        linked_disease as disease,
        linked_key as drug_key,
        baseline as method,
        max(score) as score
    from {{ newest_linked('preclinical_scores', 'preclinical', 'disease') }}
    group by linked_disease, linked_key, baseline
),

-- Within a scope every method ranks the same drugs; those it has no score for come last.
scopes as (
    select distinct
        disease,
        drug_key,
        case when method = 'screen' then 'screened drugs' else 'all drugs' end as scope
    from scores
),

methods as (
    select distinct
        disease,
        method
    from scores
),

ranked as (
    select
        disease,
        scopes.scope,
        method,
        labels.is_known_use,
        rank() over (
            partition by disease, scopes.scope, method
            order by coalesce(scores.is_benefit, false) desc, scores.score desc nulls last
        ) as first_place
    from scopes
    inner join {{ source('knowledge', 'labels') }} as labels using (disease, drug_key)
    inner join methods using (disease)
    left join scores using (disease, drug_key, method)
    where method != 'screen' or scopes.scope = 'screened drugs'
),

ties as (
    select
        disease,
        scope,
        method,
        first_place,
        count(*) as n_tied,
        count(*) filter (where is_known_use) as n_known
    from ranked
    group by disease, scope, method, first_place
),

-- Tied drugs share the places left, so that no order of names can flatter a method.
hits as (
    select
        ties.disease,
        ties.scope,
        ties.method,
        cutoffs.k,
        cast(sum(ties.n_tied) as bigint) as n_drugs,
        cast(sum(ties.n_known) as bigint) as n_known,
        sum(
            ties.n_known * greatest(0, least(1, (cutoffs.k - ties.first_place + 1) / ties.n_tied))
        ) as expected_hits
    from ties
    cross join {{ source('knowledge', 'cutoffs') }} as cutoffs
    group by ties.disease, ties.scope, ties.method, cutoffs.k
)

select
    disease,
    scope,
    method,
    k,
    n_drugs,
    n_known,
    expected_hits,
    expected_hits / least(k, n_drugs) as precision,
    n_known / n_drugs as chance
from hits
where n_known > 0
