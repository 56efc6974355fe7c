select
    run_id,
    drug_id,
    drug_name,
    drug_key,
    rank,
    neighbour_id,
    neighbour_name,
    neighbour_key,
    similarity
from {{ source('estimates', 'drug_neighbours') }}
