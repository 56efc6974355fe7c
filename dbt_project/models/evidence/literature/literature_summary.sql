select
    run_id,
    position,
    measure,
    value
from {{ source('estimates', 'literature_summary') }}
