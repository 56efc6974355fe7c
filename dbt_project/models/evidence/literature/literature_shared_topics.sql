select
    run_id,
    disease_id,
    drug_id,
    position,
    topic_id,
    drug_share,
    disease_share
from {{ source('estimates', 'literature_shared_topics') }}
