select
    run_id,
    position,
    measure,
    value
from {{ source('literature_estimates', 'literature_summary') }}
