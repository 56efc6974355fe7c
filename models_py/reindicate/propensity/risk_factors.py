"""Find the covariates, and the pairs of them, that clearly predict an outcome.

Ridge regression shrinks every coefficient, and what it shrinks from a strong confounder stays in
the estimate as bias. Only a risk factor can confound, so those found here are adjusted for almost
unshrunk. The search pools all drugs, and never compares a trial's arms.
"""

from dataclasses import dataclass, field

import numpy as np

from reindicate.estimators.arrays import Array, Clusters
from reindicate.estimators.ridge import DesignMatrix, Loss, fit_ridge
from reindicate.propensity.baseline import N_RECENCY_BINS, Baseline

# The score statistic that a pair, or a covariate in its best span of recency, must reach.
THRESHOLD = 3.0
MIN_EXPECTED_EVENTS = 5
# Most are found in the first round. Later ones find those that the first had masked.
COVARIATES_PER_ROUND = (25, 15)
N_RUNNERS_UP = 15
MAX_PAIRS = 6
EVER_PENALTY, RECENCY_PENALTY = 1.0, 10.0


@dataclass(frozen=True)
class RiskFactors:
    covariates: list[int] = field(default_factory=list)
    pairs: list[tuple[int, int]] = field(default_factory=list)
    """Covariates that matter together, or by which came last, as a flare and its remission do."""


def pair_columns(baseline: Baseline, rows: Array, pairs: list[tuple[int, int]]) -> Array:
    """Two flags a pair, for people with both: whether the first or the second was seen last."""
    if not pairs:
        return np.empty((len(rows), 0), np.float32)
    days = baseline.last_seen[rows][:, np.ravel(pairs)].toarray()
    first, second = days[:, ::2], days[:, 1::2]
    has_both = (first > 0) & (second > 0)
    return np.hstack([has_both & (first < second), has_both & (first >= second)], dtype=np.float32)


def with_lower_penalty(penalty: Array, covariates: list[int] | Array) -> Array:
    light = penalty.copy()
    light[covariates] = [*[RECENCY_PENALTY] * (N_RECENCY_BINS - 1), EVER_PENALTY]
    return light


def find_risk_factors(
    baseline: Baseline, rows: Array, design: DesignMatrix, loss: Loss, clusters: Clusters
) -> RiskFactors:
    nothing = np.full((baseline.n_covariates, N_RECENCY_BINS), np.inf)
    found: list[int] = []
    if not baseline.n_covariates:
        return RiskFactors()
    fit = fit_ridge(design, loss, nothing)
    _, slope, curvature = loss(fit.predict(design))
    # A person's index dates share one outcome, so together they say less than they seem to.
    inflation = max(np.square(clusters.totals(slope)).sum() / curvature.sum(), 1)

    def strongest_left(threshold: float, limit: int) -> list[int]:
        expected = design.flag_totals(curvature)
        variance = expected * (1 - expected / curvature.sum())
        strength = _strength(design.flag_totals(slope), variance, inflation).max(axis=1)
        strength[found] = 0
        return _strongest(strength, threshold, limit)

    for limit in COVARIATES_PER_ROUND:
        if not (new := strongest_left(THRESHOLD, limit)):
            break
        found += new
        fit = fit_ridge(design, loss, with_lower_penalty(nothing, found), fit)
        _, slope, curvature = loss(fit.predict(design))

    # One of a pair, such as a remission, may say little by itself.
    paired = found + strongest_left(0, N_RUNNERS_UP)
    days = baseline.last_seen[rows][:, paired].toarray()
    strength = np.triu(_pair_strength(days, slope, curvature, inflation), 1)
    pairs = [divmod(cell, len(paired)) for cell in _strongest(strength, THRESHOLD, MAX_PAIRS)]
    return RiskFactors(found, [(paired[first], paired[second]) for first, second in pairs])


def _pair_strength(days: Array, slope: Array, curvature: Array, inflation: float) -> Array:
    is_seen = (days > 0).astype(np.float32)
    shares = np.einsum("r,rc->c", curvature, is_seen, dtype=np.float64) / curvature.sum()
    centred = is_seen - shares.astype(np.float32)
    squared = np.square(centred)
    together = _strength(
        (centred.T * slope) @ centred, (squared.T * curvature) @ squared, inflation
    )

    # Entry (a, b): totals over people with both, and with a seen more recently than b.
    weights = np.stack([slope, curvature])
    later = np.empty((2, days.shape[1], days.shape[1]))
    for column in range(days.shape[1]):
        with_it = np.flatnonzero(days[:, column])
        own = days[with_it]
        later[:, column] = weights[:, with_it] @ (own[:, [column]] < own).astype(np.float32)
    scores, expected = later
    order = _strength(scores - scores.T, expected + expected.T, inflation)
    return np.where(expected + expected.T >= MIN_EXPECTED_EVENTS, np.maximum(together, order), 0)


def _strength(score: Array, variance: Array, inflation: float) -> Array:
    return np.abs(score) / np.sqrt(np.maximum(variance, MIN_EXPECTED_EVENTS) * inflation)


def _strongest(strength: Array, threshold: float, limit: int) -> list[int]:
    best = np.argsort(-strength, axis=None, kind="stable")[:limit]
    return best[strength.ravel()[best] > threshold].tolist()
