select
    run_id,
    evidence_source,
    position,
    feature_set,
    classifier,
    is_selected,
    n_features,
    n_train,
    n_test,
    precision,
    specificity,
    recall,
    f1,
    auc
from {{ source('estimates', 'offlabel_ablation') }}
