"""From propensities to the weights of an estimand."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np
from scipy import special

from reindicate.estimators.arrays import Array
from reindicate.runners import unshared_property

Estimand: TypeAlias = Literal["att", "ate", "overlap"]

# Keeps weights finite. A trial that gets anywhere near it fails its diagnostics.
MAX_ABS_LOGIT = 20.0


@dataclass(frozen=True)
class Weights:
    is_user: Array
    arm: Array
    """Makes each arm, by itself, resemble the target population."""
    target: Array
    """Makes both arms together resemble it: outcome models are averaged under these."""

    @unshared_property
    def shares(self) -> Array:
        """Two rows of weights that each sum to one: the users', then the comparators'."""
        shares: Array = np.stack([self.is_user, ~self.is_user]) * self.arm
        shares /= shares.sum(axis=1, keepdims=True)
        return shares

    @unshared_property
    def arms(self) -> tuple[Array, Array]:
        """Row numbers of the users, then of the comparators."""
        return np.flatnonzero(self.is_user), np.flatnonzero(~self.is_user)

    def take(self, rows: Array) -> "Weights":
        return Weights(self.is_user[rows], self.arm[rows], self.target[rows])

    @classmethod
    def equal(cls, is_user: Array) -> "Weights":
        ones = np.ones(len(is_user))
        return cls(is_user, ones, ones)


def propensity_weights(
    logit: Array, is_user: Array, estimand: Estimand, user_share: float | None = None
) -> Weights:
    """`user_share` fixes the arms' proportion in the target of `ate` and `overlap`.

    With it, how many comparators were sampled changes precision and never the target.
    `ate` weights are stabilised.
    """
    sampled_share = float(is_user.mean())
    share = sampled_share if user_share is None else user_share
    shifted = logit.astype(np.float64) + special.logit(share) - special.logit(sampled_share)
    odds = np.exp(np.clip(shifted, -MAX_ABS_LOGIT, MAX_ABS_LOGIT))
    resampling = np.where(is_user, share / sampled_share, (1 - share) / (1 - sampled_share))
    own_arm = np.where(is_user, odds, 1) / (1 + odds)
    if estimand == "att":
        arm, target = np.where(is_user, 1, odds), is_user.astype(np.float64)
    elif estimand == "ate":
        arm, target = np.where(is_user, share, 1 - share) / own_arm, np.ones(len(odds))
    else:
        arm, target = 1 - own_arm, np.square(1 - own_arm)
    return Weights(is_user, arm * resampling, target * resampling)


def effective_size(weights: Array) -> float:
    """Kish's effective sample size."""
    squares = weights.dot(weights)
    return float(weights.sum() ** 2 / squares) if squares else 0.0
