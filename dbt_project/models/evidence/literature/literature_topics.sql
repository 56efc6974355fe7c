select
    run_id,
    topic_id,
    label,
    corpus_share
from {{ source('estimates', 'literature_topics') }}
