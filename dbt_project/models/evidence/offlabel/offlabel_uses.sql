-- Ranks come from the published counts, so they do not put the hidden ones in order.
with findings as (

    select
        *,
        severity * n_patients as risk_score
    from {{ ref('offlabel_pairs') }}
    where is_finding

),

ranked as (

    select
        *,
        row_number() over (
            partition by run_id
            order by n_patients desc nulls last, probability desc, drug_id asc, indication_id asc
        ) as rank
    from findings

)

select
    run_id,
    evidence_source,
    rank,
    drug_id,
    drug_name,
    indication_id,
    indication_name,
    probability,
    direction,
    n_patients,
    n_drug_patients,
    drug_first_fraction,
    severity,
    risk_score,
    case when severity is not null then row_number() over by_risk end as risk_rank
from ranked
window
    by_risk as (
        partition by run_id order by risk_score desc nulls last, severity desc nulls last, rank asc
    )
order by run_id, rank
