-- Restored rows were published under their run's own limits, and are not rounded a second time.
select
    published.run_id,
    if(
        published.min_cell_count = earlier.min_cell_count and published.round_to = earlier.round_to,
        0,
        published.min_cell_count
    ) as min_cell_count,
    published.round_to
from {{ ref('runs') }} as published
left join restored.runs as earlier on published.run_id = earlier.run_id
