"""Find the covariates, and the pairs of them, that clearly predict an outcome.

Ridge regression shrinks every coefficient, and what it shrinks from a strong confounder stays in
the estimate as bias. Only a risk factor can confound, so those found here are adjusted for almost
unshrunk. The search pools all drugs, and never compares a trial's arms.
"""

from collections.abc import Iterator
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
# Dense tables of days are made for this many rows at a time, which stay in the cache.
ROWS_PER_CHUNK = 4000


@dataclass(frozen=True)
class RiskFactors:
    covariates: list[int] = field(default_factory=list)
    pairs: list[tuple[int, int]] = field(default_factory=list)
    """Covariates that matter together, or by which came last, as a flare and its remission do."""


def pair_columns(baseline: Baseline, rows: Array, pairs: list[tuple[int, int]]) -> Array:
    """Two flags a pair, for people with both: whether the first or the second was seen last."""
    if not pairs:
        return np.empty((len(rows), 0), np.float32)
    days = np.vstack([days for _, days in _days_since(baseline, rows, np.ravel(pairs))])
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
    expected = design.flag_totals(curvature)

    def strongest_left(threshold: float, limit: int) -> list[int]:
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
        expected = design.flag_totals(curvature)

    # One of a pair, such as a remission, may say little by itself.
    paired = found + strongest_left(0, N_RUNNERS_UP)
    shares = expected[paired, -1] / curvature.sum()
    totals = np.zeros((4, len(paired), len(paired)))
    for chunk, days in _days_since(baseline, rows, paired):
        totals += _pair_totals(days, shares, slope[chunk], curvature[chunk])
    strength = np.triu(_pair_strength(totals, inflation), 1)
    pairs = [divmod(cell, len(paired)) for cell in _strongest(strength, THRESHOLD, MAX_PAIRS)]
    return RiskFactors(found, [(paired[first], paired[second]) for first, second in pairs])


def _days_since(
    baseline: Baseline, rows: Array, covariates: list[int] | Array
) -> Iterator[tuple[slice, Array]]:
    for start in range(0, max(len(rows), 1), ROWS_PER_CHUNK):
        chunk = slice(start, start + ROWS_PER_CHUNK)
        yield chunk, baseline.last_seen(rows[chunk])[:, covariates].toarray()


def _pair_totals(days: Array, shares: Array, slope: Array, curvature: Array) -> Array:
    """For each pair (a, b): the score and variance of having both, then of a coming after b."""
    is_seen = days > 0
    centred: Array = is_seen - shares.astype(np.float32)
    squared = np.square(centred)
    totals = np.empty((4, len(shares), len(shares)))
    totals[:2] = (centred.T * slope) @ centred, (squared.T * curvature) @ squared
    weights = np.column_stack([slope, curvature])
    for column, has_it in enumerate(np.ascontiguousarray(is_seen.T)):
        with_it = np.flatnonzero(has_it)
        own = days.take(with_it, axis=0)
        is_later = (own[:, column, None] < own).astype(np.float32)
        totals[2:, column] = weights.take(with_it, axis=0).T @ is_later
    return totals


def _pair_strength(totals: Array, inflation: float) -> Array:
    together = _strength(totals[0], totals[1], inflation)
    scores, expected = totals[2:]
    order = _strength(scores - scores.T, expected + expected.T, inflation)
    return np.where(expected + expected.T >= MIN_EXPECTED_EVENTS, np.maximum(together, order), 0)


def _strength(score: Array, variance: Array, inflation: float) -> Array:
    return np.abs(score) / np.sqrt(np.maximum(variance, MIN_EXPECTED_EVENTS) * inflation)


def _strongest(strength: Array, threshold: float, limit: int) -> list[int]:
    best = np.argsort(-strength, axis=None, kind="stable")[:limit]
    return best[strength.ravel()[best] > threshold].tolist()
