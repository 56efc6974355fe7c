select
    run_id,
    disease_id,
    profile_id,
    profile_name,
    position,
    topic_id,
    share
from {{ source('estimates', 'literature_topic_shares') }}
