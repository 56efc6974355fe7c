select
    run_id,
    kind,
    row_number() over (partition by kind order by run_number desc) = 1 as is_latest,
    run_number,
    study_name,
    started_at,
    finished_at,
    is_simulated,
    seed,
    min_cell_count,
    study,
    inputs,
    versions,
    timings
from {{ source('estimates', 'runs') }}
