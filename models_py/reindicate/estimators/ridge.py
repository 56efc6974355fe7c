"""Ridge regression on a few dense columns beside many sparse flags."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy import sparse

from reindicate.estimators.arrays import Array
from reindicate.estimators.curvature import Scaling, curvature_sample, dense_hessian, nested_totals
from reindicate.runners import unshared_property

# From linear predictors to the summed loss, and its first and second derivatives by row.
Loss: TypeAlias = Callable[[Array], tuple[float, Array, Array]]

# Keeps a dense column that separates the arms, or repeats another, from diverging.
DENSE_PENALTY = 1.0
MAX_ITERATIONS = 200
# In units of a coefficient's own standard error. What is left moves a trial's estimate by under a
# twentieth of its error.
GRADIENT_TOLERANCE = 0.2
# A step of 1 is right where the scaling is exact.
MAX_STEP = 100.0
# In log likelihood.
LEAST_GAIN = 1e-3


def logistic_loss(label: Array) -> Loss:
    def loss(eta: Array) -> tuple[float, Array, Array]:
        odds = np.exp(np.minimum(eta, 50))
        probability = odds / (1 + odds)
        value = (np.log1p(odds) - label * np.minimum(eta, 50)).sum(dtype=np.float64)
        return float(value), probability - label, probability * (1 - probability)

    return loss


def hazard_loss(is_event: Array, time_at_risk: Array) -> Loss:
    """The likelihood of a constant hazard, whose logarithm is the linear predictor."""
    time = time_at_risk.astype(np.float32)

    def loss(eta: Array) -> tuple[float, Array, Array]:
        capped = np.minimum(eta, 20)
        expected = time * np.exp(capped)
        value = (expected - is_event * capped).sum(dtype=np.float64)
        return float(value), expected - is_event, expected

    return loss


@dataclass(frozen=True)
class DesignMatrix:
    """Rows to regress on.

    `flags` holds one column per covariate and bin, with at most one bin set per covariate. A
    coefficient applies to its own bin and to all earlier ones, so with bins of recency the
    coefficients are "within 30 days", "within a year", "ever", at the cost of a single flag.
    """

    dense: Array
    flags: sparse.csr_array
    n_bins: int

    def flag_totals(self, weights: Array) -> Array:
        """Weighted counts of the nested flags, in single precision: covariates by bins."""
        return nested_totals(self._columns @ weights.astype(np.float32), self.n_bins)

    @unshared_property
    def _columns(self) -> sparse.csc_array:
        return self.flags.T

    def flag_effects(self, coefficients: Array) -> Array:
        by_bin = coefficients[:, ::-1].cumsum(axis=1)[:, ::-1]
        return self.flags @ by_bin.astype(np.float32).ravel()


@dataclass(frozen=True)
class RidgeFit:
    intercept: float
    dense: Array
    flags: Array

    def predict(self, design: DesignMatrix) -> Array:
        dense = design.dense @ self.dense.astype(np.float32)
        return dense + design.flag_effects(self.flags) + np.float32(self.intercept)


def fit_ridge(
    design: DesignMatrix,
    loss: Loss,
    penalty: Array,
    start: RidgeFit | None = None,
    tolerance: float = GRADIENT_TOLERANCE,
) -> RidgeFit:
    """`penalty` is each flag's prior precision (covariates by bins); infinity leaves it out.

    Dense columns should be on about a unit scale. They are fitted first, and the curvature at
    that fit rescales every coefficient, so that conjugate gradients need few passes over the flags.
    """
    dense_penalty = np.append(1e-6, np.full(design.dense.shape[1], DENSE_PENALTY))
    is_free = np.isfinite(penalty)
    precision = np.append(dense_penalty, np.where(is_free, penalty, 0))
    if start is None:
        coefficients = np.append(_newton(design, loss, dense_penalty), np.zeros(penalty.shape))
    else:
        coefficients = np.hstack([start.intercept, start.dense, (start.flags * is_free).ravel()])

    def as_fit(values: Array) -> RidgeFit:
        dense, flags = np.split(values, [len(dense_penalty)])
        return RidgeFit(dense[0], dense[1:], flags.reshape(penalty.shape))

    def evaluate(values: Array, eta: Array) -> _Point:
        value, slope, curvature = loss(eta)
        return _Point(values, eta, value + float(precision @ values**2) / 2, slope, curvature)

    point = evaluate(coefficients, as_fit(coefficients).predict(design))
    scaling = Scaling(design.dense, design.flags, point.curvature, dense_penalty, penalty)
    direction, last_gradient = np.zeros(scaling.n_steps), np.ones(scaling.n_steps)
    for _ in range(MAX_ITERATIONS):
        slopes = np.append(_dense_slope(design, point.slope), design.flag_totals(point.slope))
        gradient = scaling.gradient(slopes + precision * point.coefficients)
        if not np.abs(gradient).max() > tolerance:
            break
        # Polak and Ribiere's direction, which starts afresh where it would not lead downhill.
        carried = float(gradient @ (gradient - last_gradient) / (last_gradient @ last_gradient))
        direction, last_gradient = max(carried, 0) * direction - gradient, gradient
        if direction @ gradient >= 0:
            direction = -gradient
        change = scaling.changes(direction)
        eta_change = as_fit(change).predict(design)
        bend = float(point.curvature.dot(np.square(eta_change)) + precision @ change**2)
        moved = _downhill(evaluate, point, change, eta_change, -float(direction @ gradient), bend)
        if moved is None:
            break
        point = moved
    return as_fit(point.coefficients)


class _Point(NamedTuple):
    coefficients: Array
    eta: Array
    value: float
    """The loss, with the penalty."""
    slope: Array
    curvature: Array


def _downhill(
    evaluate: Callable[[Array, Array], _Point],
    start: _Point,
    change: Array,
    eta_change: Array,
    fall: float,
    bend: float,
) -> _Point | None:
    """Take Newton's step along a line, halving it until it gains, or could gain only rounding.

    `fall` and `bend` are the value's slope and curvature along that line.
    """
    step = min(fall / bend, MAX_STEP)
    while step * fall > LEAST_GAIN:
        point = evaluate(start.coefficients + step * change, start.eta + step * eta_change)
        if point.value < start.value:
            return point
        step /= 2
    return None


def _dense_slope(design: DesignMatrix, slope: Array) -> Array:
    return np.append(slope.sum(dtype=np.float64), slope.dot(design.dense))


def _newton(design: DesignMatrix, loss: Loss, penalty: Array) -> Array:
    """A rough fit of the intercept and the dense columns alone."""

    def evaluate(coefficients: Array) -> tuple[float, Array, Array]:
        single = coefficients.astype(np.float32)
        value, slope, curvature = loss(design.dense @ single[1:] + single[0])
        pull = penalty * coefficients
        return value + float(pull @ coefficients) / 2, _dense_slope(design, slope) + pull, curvature

    coefficients = np.zeros(len(penalty))
    value, gradient, curvature = evaluate(coefficients)
    for _ in range(MAX_ITERATIONS):
        rows, weights = curvature_sample(curvature)
        step = np.linalg.solve(dense_hessian(design.dense[rows], weights, penalty)[1], gradient)
        # What is left to gain is then small beside the curvature, which no longer changes.
        if step @ gradient < max(1, 0.01 * weights.sum()):
            break
        while (trial := evaluate(coefficients - step))[0] > value and step @ gradient > 1e-3:
            step /= 2
        coefficients = coefficients - step
        value, gradient, curvature = trial
    return coefficients
