select
    run_id,
    ranker,
    n_pairs,
    top_1_share,
    auc,
    accuracy,
    balanced_accuracy,
    precision
from {{ source('literature_estimates', 'literature_validation') }}
