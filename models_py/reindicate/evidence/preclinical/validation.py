"""Cross-validation on disjoint drugs: a held-out drug has no known use at all."""

from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np
import polars as pl
from scipy import sparse
from sklearn.metrics import roc_auc_score

from reindicate.evidence.preclinical.features import DrugSpace, RelatedDiseases, pair_features
from reindicate.evidence.preclinical.model import fit_baselines

N_FOLDS = 10
MIN_TREATMENTS = 10
POPULARITY = "popularity"
COLUMNS = pl.Schema(
    {"baseline": pl.String, "scope": pl.String}
    | dict.fromkeys(("n_drugs", "n_diseases", "n_pairs", "n_ranked_diseases", "k"), pl.Int64)
    | dict.fromkeys(("auc", "auc_within_disease", "precision", "chance"), pl.Float64)
)


def held_out_scores(
    space: DrugSpace,
    related: RelatedDiseases,
    known: sparse.csr_array,
    held_out: np.ndarray,
    seed: int,
) -> dict[str, np.ndarray]:
    """Each baseline's scores of these drugs for every disease, learnt without their families."""
    is_kept = ~np.isin(space.families, space.families[held_out])
    training = sparse.csr_array(known.multiply(is_kept[:, None]))
    training.eliminate_zeros()
    features = pair_features(space, related, training, held_out, np.arange(known.shape[1]))
    scores = fit_baselines(space, related, training, seed).score(features)
    popularity = np.broadcast_to(training.sum(axis=0), (len(held_out), known.shape[1]))
    return scores | {POPULARITY: popularity}


def cross_validate(
    space: DrugSpace,
    related: RelatedDiseases,
    known: sparse.csr_array,
    precision_at: Sequence[int],
    seed: int,
    progress: Callable[[float], None] = lambda _: None,
) -> pl.DataFrame:
    """One row per baseline, scope and K. Pairs that the tables lack count as wrong."""
    generator = np.random.default_rng(seed)
    # The shuffled order also breaks ties in the rankings.
    drugs = generator.permutation(np.flatnonzero(np.diff(known.indptr)))
    families, family = np.unique(space.families[drugs], return_inverse=True)
    if len(families) < N_FOLDS:
        return COLUMNS.to_frame()
    folds = generator.permutation(len(families))[family] % N_FOLDS
    shape = (len(drugs), known.shape[1])
    scores: dict[str, np.ndarray] = defaultdict(lambda: np.full(shape, np.nan, np.float32))
    for fold in range(N_FOLDS):
        held_out = held_out_scores(space, related, known, drugs[folds == fold], seed)
        for name, values in held_out.items():
            scores[name][folds == fold] = values
        progress((fold + 1) / N_FOLDS)

    is_use = known[drugs].astype(bool).toarray()
    has_data = {name: each.has_data[drugs] for name, each in space.similarities.items()}
    has_all = np.all(list(has_data.values()), axis=0)
    rows = [
        {"baseline": name, "scope": scope} | figures
        for name, values in scores.items()
        if not np.isnan(values[:, 0]).any()
        for scope, chosen in {
            "own data": has_data.get(name, np.ones(len(drugs), bool)),
            "complete data": has_all,
        }.items()
        for figures in _figures(values[chosen], is_use[chosen], precision_at, name != POPULARITY)
    ]
    return pl.DataFrame(rows, COLUMNS)


def _figures(
    scores: np.ndarray, is_use: np.ndarray, precision_at: Sequence[int], ranks_drugs: bool
) -> list[dict[str, float]]:
    n_treatments = is_use.sum(axis=0)
    scores, is_use = scores[:, n_treatments > 0], is_use[:, n_treatments > 0]
    if is_use.all():
        return []
    n_treatments = n_treatments[n_treatments > 0]
    figures = {
        "n_drugs": len(scores),
        "n_diseases": len(n_treatments),
        "n_pairs": int(n_treatments.sum()),
        "auc": float(roc_auc_score(is_use.ravel(), scores.ravel())),
    }
    is_ranked = (n_treatments >= MIN_TREATMENTS) & (n_treatments < len(scores))
    if not (ranks_drugs and is_ranked.any()):
        return [figures]
    scores, is_use = scores.T[is_ranked], is_use.T[is_ranked]
    in_order = np.take_along_axis(is_use, np.argsort(-scores, axis=1, kind="stable"), axis=1)
    figures |= {
        "n_ranked_diseases": len(scores),
        "auc_within_disease": float(np.mean(list(map(roc_auc_score, is_use, scores)))),
        "chance": float(is_use.mean()),
    }
    return [figures | {"k": k, "precision": float(in_order[:, :k].mean())} for k in precision_at]
