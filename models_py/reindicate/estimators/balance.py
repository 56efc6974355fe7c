"""Standardised mean differences, and whether they are more than chance would leave."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from reindicate.estimators.arrays import Array
from reindicate.estimators.weights import Weights

SMD_THRESHOLD = 0.1
MAX_UNBALANCED_SHARE = 0.02
# Standard errors allowed for chance: in one key covariate, in the count of unbalanced
# covariates, and in the single worst of hundreds.
KEY_ALLOWANCE = 3.0
COUNT_ALLOWANCE = 2.5
WORST_ALLOWANCE = 4.0


@dataclass(frozen=True)
class Moments:
    """Users' (row 0) and comparators' (row 1) means and variances of each covariate."""

    mean: Array
    variance: Array

    @classmethod
    def of_flags(cls, share: Array) -> "Moments":
        return cls(share, np.maximum(share * (1 - share), 0))

    @classmethod
    def of_columns(cls, columns: Array, weights: Weights) -> "Moments":
        by_column = np.array(columns.T, np.float64, order="C")
        mean = weights.shares.dot(by_column.T)
        by_column -= mean[0][:, None]
        squares = weights.shares.dot(np.square(by_column, out=by_column).T)
        return cls(mean, np.maximum(squares - np.square(mean - mean[0]), 0))

    def beside(self, other: "Moments") -> "Moments":
        return Moments(
            np.hstack([self.mean, other.mean]), np.hstack([self.variance, other.variance])
        )

    @property
    def smd(self) -> Array:
        """Users minus comparators, over the root of their mean variance."""
        spread = np.sqrt(self.variance.mean(axis=0))
        return (self.mean[0] - self.mean[1]) / np.maximum(spread, 1e-4)


def count_unbalanced(smd: Array) -> int:
    return int((np.abs(smd) > SMD_THRESHOLD).sum())


def worst_imbalance(smd: Array, is_key: Array, effective_sizes: Array) -> int | None:
    """The covariate to blame if the arms differ by more than a randomised trial's would."""
    chance = float(np.sqrt((1 / effective_sizes).sum()))
    size = np.abs(smd)
    key_limit = max(SMD_THRESHOLD, KEY_ALLOWANCE * chance)
    beyond = size > np.where(is_key, key_limit, SMD_THRESHOLD + WORST_ALLOWANCE * chance)
    if beyond.any():
        return int(np.argmax(size * beyond))
    chance_share = 2 * special.ndtr(-SMD_THRESHOLD / chance)
    allowed = len(smd) * (MAX_UNBALANCED_SHARE + chance_share) + COUNT_ALLOWANCE * np.sqrt(
        len(smd) * chance_share * (1 - chance_share)
    )
    return int(np.argmax(size)) if count_unbalanced(smd) > allowed else None
