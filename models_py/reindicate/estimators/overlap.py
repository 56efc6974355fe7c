"""How alike the arms are in propensity: preference scores, equipoise and ROC curves."""

import numpy as np
from scipy import special

from reindicate.estimators.arrays import Array
from reindicate.estimators.weights import Weights

EQUIPOISE_RANGE = (0.3, 0.7)
ROC_RESOLUTION = 1000


def preference_scores(logit: Array, is_user: Array) -> Array:
    """The propensity that each person would have if the arms were equally large."""
    return special.expit(logit - special.logit(is_user.mean()))


def equipoise(logit: Array, is_user: Array) -> float:
    """The share with a preference score from 0.3 to 0.7, with the arms counting equally."""
    n_users, n_comparators = np.count_nonzero(is_user), np.count_nonzero(~is_user)
    # The range is turned into logits, which is quicker than scoring everyone.
    lowest, highest = special.logit(EQUIPOISE_RANGE) + special.logit(n_users / len(is_user))
    inside = (logit >= lowest) & (logit <= highest)
    users, comparators = np.count_nonzero(inside & is_user), np.count_nonzero(inside & ~is_user)
    return float(users / n_users + comparators / n_comparators) / 2


def roc_curves(logit: Array, weights: Weights) -> dict[str, tuple[Array, Array]]:
    """False and true positive rates: plain, weighted, and as the propensities expect them."""
    is_user = weights.is_user
    step = ((1 - preference_scores(logit, is_user)) * ROC_RESOLUTION).astype(np.intp)
    propensity = special.expit(logit)

    def rate(counts: Array) -> Array:
        cumulative = np.append(0, np.bincount(step, counts, ROC_RESOLUTION + 1).cumsum())
        return cumulative / cumulative[-1]

    return {
        "propensity": (rate(~is_user), rate(is_user)),
        "weighted": (rate(weights.arm * ~is_user), rate(weights.arm * is_user)),
        "expected": (rate(1 - propensity), rate(propensity)),
    }


def area_under(curve: tuple[Array, Array]) -> float:
    return float(np.trapezoid(curve[1], curve[0]))
