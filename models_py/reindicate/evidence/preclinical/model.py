"""The baselines: one per similarity, PREDICT's logistic regression, and that with votes."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from reindicate.evidence.preclinical.features import (
    DrugSpace,
    Features,
    RelatedDiseases,
    pair_features,
)

FITTED_FEATURES = {
    "predict": ("nearest", "related", "has_data"),
    "combined": ("nearest", "related", "has_data", "vote"),
}
NEGATIVES_PER_USE = 2
MIN_TRAINING_USES = 100
# This many drugs are enough to fit a handful of weights.
MAX_TRAINING_DRUGS = 600

Weights = tuple[dict[tuple[str, str], float], float]


@dataclass(frozen=True)
class Baselines:
    weights: dict[str, Weights]
    """Empty where there were too few uses to learn from. Similarities are then averaged."""

    def score(self, features: Features) -> dict[str, np.ndarray]:
        scores = {name: values**2 for (name, kind), values in features.items() if kind == "nearest"}
        if not self.weights:
            n_similarities = sum(features[name, "has_data"] for name in scores)
            return scores | {"combined": sum(scores.values()) / np.maximum(n_similarities, 1)}
        for name, (weights, intercept) in self.weights.items():
            scores[name] = expit(sum(features[key] * weights[key] for key in weights) + intercept)
        return scores


def fit_baselines(
    space: DrugSpace, related: RelatedDiseases, known: sparse.csr_array, seed: int
) -> Baselines:
    """Known uses against twice as many other pairs of the same drugs, drawn at random."""
    generator = np.random.default_rng(seed)
    drugs = generator.permutation(np.flatnonzero(np.diff(known.indptr)))[:MAX_TRAINING_DRUGS]
    diseases = np.unique(known.indices)
    is_use = known[drugs][:, diseases].toarray().ravel() > 0
    uses, others = np.flatnonzero(is_use), np.flatnonzero(~is_use)
    if min(len(uses), len(others)) < MIN_TRAINING_USES:
        return Baselines({})
    n_others = min(NEGATIVES_PER_USE * len(uses), len(others))
    pairs = np.concatenate([uses, generator.choice(others, n_others, replace=False)])
    cells = np.unravel_index(pairs, (len(drugs), len(diseases)))
    features = pair_features(space, related, known, drugs, diseases)
    weights = {}
    for name, kinds in FITTED_FEATURES.items():
        keys = [key for key in features if key[1] in kinds]
        rows = np.column_stack([features[key][cells] for key in keys]).astype(np.float64)
        model = LogisticRegression(solver="newton-cholesky").fit(rows, is_use[pairs])
        # Corrected for the sampling, so that the best drugs do not all score 1.
        intercept = float(model.intercept_[0] + np.log(n_others / len(others)))
        weights[name] = (dict(zip(keys, model.coef_[0].tolist(), strict=True)), intercept)
    return Baselines(weights)
