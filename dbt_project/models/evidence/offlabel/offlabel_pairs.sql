with flagged as (

    select
        *,
        -- In one row the two counts would reveal a small remainder, and every row has the total.
        bool_or({{ is_small('n_drug_patients', 'n_drug_patients - n_patients') }})
            over (partition by run_id, drug_id) as hides_drug_patients,
        {{ is_small('n_patients', 'n_drug_first', 'n_with_both - n_drug_first') }} as hides_order
    from {{ with_run(stored('offlabel_pairs')) }}

)

select
    run_id,
    evidence_source,
    drug_id,
    drug_name,
    indication_id,
    indication_name,
    probability,
    label_status,
    is_finding,
    severity,
    {{ suppressed('n_patients') }},
    {{ withheld('hides_drug_patients', 'n_drug_patients') }},
    case when not hides_order then round(drug_first_fraction, 2) end as drug_first_fraction
from flagged
