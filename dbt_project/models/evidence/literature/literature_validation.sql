select
    run_id,
    ranker,
    n_pairs,
    top_1_share,
    auc,
    accuracy,
    balanced_accuracy,
    precision
from {{ source('estimates', 'literature_validation') }}
