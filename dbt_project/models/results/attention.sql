select
    run_id,
    level,
    drug_id,
    drug_name,
    propensity_model,
    kind,
    stream,
    label,
    position,
    {{ withheld(is_small('n_people'), 'n_people', 'attention_share') }}
from {{ with_run(stored('attention')) }}
