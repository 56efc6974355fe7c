"""The paper's support vector machine, gradient boosting, and Platt's probabilities."""

from collections.abc import Callable, Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from reindicate.evidence.offlabel.prior_features import PRIOR_FEATURES, Matrix

Labels = NDArray[np.bool_]
Scores = NDArray[np.float64]

# A block of the kernel matrix that stays in the processor's cache.
_KERNEL_CELLS = 2**18


class Classifier(Protocol):
    def score(self, rows: Matrix) -> Scores:
        """A score above 0 means that the pair is taken to be a use."""


class Svm:
    """An RBF kernel with the defaults of R's e1071."""

    def __init__(self, rows: Matrix, is_use: Labels, names: Sequence[str]) -> None:
        self._names = names
        self._scaler = StandardScaler().fit(_unskewed(rows, self._names))
        self._gamma = 1 / len(names)
        self.machine = SVC(gamma=self._gamma, cache_size=400).fit(self.scaled(rows), is_use)

    def scaled(self, rows: Matrix) -> Matrix:
        return self._scaler.transform(_unskewed(rows, self._names))

    def score(self, rows: Matrix) -> Scores:
        """The decision function by matrix products, since libsvm takes one pair at a time."""
        points, vectors = self.scaled(rows), self.machine.support_vectors_
        # The two extra columns make one product give -gamma * |point - vector|^2.
        left = np.column_stack([points, (points**2).sum(axis=1), np.ones(len(points))])
        right = np.column_stack([-2 * vectors, np.ones(len(vectors)), (vectors**2).sum(axis=1)])
        left, right = left.astype(np.float32), (-self._gamma * right.T).astype(np.float32, "C")
        weights = self.machine.dual_coef_[0].astype(np.float32)
        scores = np.empty(len(rows))
        step = max(_KERNEL_CELLS // len(vectors), 64)
        for first in range(0, len(rows), step):
            kernel = left[first : first + step] @ right
            # Denormal numbers, which exp gives below this, are very slow.
            np.exp(np.maximum(kernel, -60, out=kernel), out=kernel)
            scores[first : first + step] = kernel @ weights
        return scores + self.machine.intercept_[0]


class Boosting:
    def __init__(self, rows: Matrix, is_use: Labels, names: Sequence[str]) -> None:
        self._names = names
        # A known use is left out of its own counts, so it has one fewer than its neighbours.
        # Unless more knowledge can only raise the score, trees learn to spot that gap.
        self._trees = HistGradientBoostingClassifier(
            learning_rate=0.06,
            max_iter=200,
            max_leaf_nodes=15,
            min_samples_leaf=min(20, max(2, len(rows) // 50)),
            max_features=0.3,
            l2_regularization=1,
            monotonic_cst=[int(name in PRIOR_FEATURES) for name in names],
            early_stopping=False,
            random_state=0,
        ).fit(_unskewed(rows, names), is_use)

    def score(self, rows: Matrix) -> Scores:
        return self._trees.decision_function(_unskewed(rows, self._names))


def _unskewed(rows: Matrix, names: Sequence[str]) -> Matrix:
    """Take logarithms of counts and ratios. Trees need it too: they split halfway across a gap."""
    is_skewed = [name.startswith(("n_", "chi_", "reporting_")) for name in names]
    return np.log1p(rows, out=rows.copy(), where=is_skewed)


CLASSIFIERS: dict[str, Callable[[Matrix, Labels, Sequence[str]], Classifier]] = {
    "boosting": Boosting,
    "svm": Svm,
}


def fit_platt(scores: Scores, is_use: Labels) -> Callable[[Scores], Scores]:
    """Fit a sigmoid to held-out scores. Smoothed labels keep it finite if the classes separate."""
    n_uses, n_others = is_use.sum(), (~is_use).sum()
    target = np.where(is_use, (n_uses + 1) / (n_uses + 2), 1 / (n_others + 2))
    line = LogisticRegression(C=np.inf).fit(
        np.tile(scores, 2)[:, None],
        np.repeat([True, False], len(scores)),
        sample_weight=np.concatenate([target, 1 - target]),
    )
    return lambda new: expit(line.coef_[0, 0] * new + line.intercept_[0])
