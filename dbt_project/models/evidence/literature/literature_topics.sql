select
    run_id,
    topic_id,
    label,
    corpus_share
from {{ source('literature_estimates', 'literature_topics') }}
