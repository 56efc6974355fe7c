select
    {{ trial_key() }},
    row_number() over (
        partition by {{ trial_key() }}
        order by abs(smd_before) - abs(smd_after) desc, covariate asc
    ) as position,
    covariate,
    domain,
    smd_before,
    smd_after
from {{ ref('covariate_balance') }}
where not is_unbalanced and abs(smd_after) < abs(smd_before)
qualify position <= 20
