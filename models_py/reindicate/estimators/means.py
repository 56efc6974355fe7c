"""Each arm's mean outcome in the target population, weighted or doubly robust."""

from dataclasses import dataclass

import numpy as np

from reindicate.estimators.arrays import Array
from reindicate.estimators.weights import Weights, effective_size

# Fewer people per coefficient, and a regression's residuals understate the variance.
MIN_PEOPLE_PER_PREDICTOR = 30


@dataclass(frozen=True)
class ArmMean:
    value: Array
    """One per outcome column."""
    influence: Array
    """Each row's share of the estimate's error: rows by outcome columns."""
    effective_size: float


def arm_means(
    outcomes: Array, weights: Weights, predictions: tuple[Array, Array] | None = None
) -> tuple[ArmMean, ArmMean]:
    """Users' and comparators' means of `outcomes` (rows by columns).

    `predictions` are everyone's expected outcomes as a user and as a comparator. With them the
    estimate is augmented (doubly robust), and its influence credits the adjustment.
    """
    means, target = [], weights.target / weights.target.sum()
    for arm, share in enumerate(weights.shares):
        residuals = outcomes if predictions is None else outcomes - predictions[arm]
        value = share.dot(residuals)
        influence = share[:, None] * (residuals - value)
        if predictions is not None:
            expected = target.dot(predictions[arm])
            influence += target[:, None] * (predictions[arm] - expected)
            value = value + expected
        means.append(ArmMean(value, influence, effective_size(share)))
    return means[0], means[1]


def regress_by_arm(outcomes: Array, weights: Weights, predictors: Array) -> tuple[Array, Array]:
    """Weighted least squares in each arm, predicting for everyone.

    Predictors come most important first: a small arm uses only as many as it can support.
    """
    # By predictor, not by row: numpy is several times faster along the long axis.
    columns = np.array(predictors.T, np.float64, order="C")
    predictions = []
    for rows, shares in zip(weights.arms, weights.shares, strict=True):
        share, observed = shares[rows], outcomes.T.take(rows, axis=1).T
        supported = columns[: int(effective_size(share) // MIN_PEOPLE_PER_PREDICTOR)]
        own = supported.take(rows, axis=1)
        centre = own.dot(share)
        own -= centre[:, None]
        weighted = own * share
        inverse = np.linalg.pinv(weighted.dot(own.T), rcond=1e-6, hermitian=True)
        slopes = weighted.dot(observed).T @ inverse
        predictions.append(slopes.dot(supported).T + (share.dot(observed) - slopes @ centre))
    return predictions[0], predictions[1]
