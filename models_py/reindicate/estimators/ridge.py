"""Ridge regression on a few dense columns beside many sparse flags."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np
from scipy import optimize, sparse

from reindicate.estimators.arrays import Array
from reindicate.estimators.curvature import Scaling, curvature_sample, dense_hessian, nested_totals

# From linear predictors to the summed loss, and its first and second derivatives by row.
Loss: TypeAlias = Callable[[Array], tuple[float, Array, Array]]

# Keeps a dense column that separates the arms, or repeats another, from diverging.
DENSE_PENALTY = 1.0
MAX_ITERATIONS = 200
# Below this share of the rows, it is quicker to copy them than to pass over all.
FEW_ROWS = 0.25
# In units of a coefficient's own standard error.
GRADIENT_TOLERANCE = 0.1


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

    def take(self, rows: Array) -> "DesignMatrix":
        return DesignMatrix(self.dense.take(rows, axis=0), self.flags[rows], self.n_bins)

    def flag_totals(self, weights: Array) -> Array:
        """Weighted counts of the nested flags: covariates by bins."""
        is_weighted = weights != 0
        if np.count_nonzero(is_weighted) < FEW_ROWS * len(weights):
            rows = np.flatnonzero(is_weighted)
            return nested_totals(self.flags[rows].T @ weights[rows].astype(np.float64), self.n_bins)
        return nested_totals(self._exact_columns @ weights, self.n_bins)

    @cached_property
    def columns(self) -> sparse.csc_array:
        return self.flags.T

    @cached_property
    def _exact_columns(self) -> sparse.csc_array:
        """In double precision: a running total in single precision drifts as the rows add up."""
        arrays = self.flags.data.astype(np.float64), self.flags.indices, self.flags.indptr
        return sparse.csc_array(arrays, shape=self.flags.shape[::-1])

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
    that fit rescales every coefficient, so that L-BFGS needs few passes over the flags.
    """
    dense_penalty = np.append(1e-6, np.full(design.dense.shape[1], DENSE_PENALTY))
    is_free = np.isfinite(penalty)
    flag_penalty = np.where(is_free, penalty, 0)
    if start is None:
        first_dense, first_flags = _newton(design, loss, dense_penalty), np.zeros(penalty.shape)
    else:
        first_dense, first_flags = np.append(start.intercept, start.dense), start.flags * is_free
    curvature = loss(RidgeFit(first_dense[0], first_dense[1:], first_flags).predict(design))[2]
    scaling = Scaling(design.dense, design.flags, curvature, dense_penalty, penalty)

    def unpack(steps: Array) -> tuple[Array, RidgeFit]:
        dense_change, flag_change = scaling.changes(steps)
        dense = first_dense + dense_change
        return dense, RidgeFit(dense[0], dense[1:], first_flags + flag_change)

    def objective(steps: Array) -> tuple[float, Array]:
        dense, fit = unpack(steps)
        value, slope, _ = loss(fit.predict(design))
        dense_pull, flag_pull = dense_penalty * dense, flag_penalty * fit.flags
        value += (dense_pull @ dense + np.vdot(flag_pull, fit.flags)) / 2
        # Slopes sum to about zero, so their running totals do not drift in single precision.
        flag_slope = nested_totals(design.columns @ slope.astype(np.float32), design.n_bins)
        dense_slope = _dense_slope(design, slope) + dense_pull
        return value, scaling.gradient(dense_slope, flag_slope + flag_pull)

    solution = optimize.minimize(
        objective,
        np.zeros(scaling.n_steps),
        jac=True,
        method="L-BFGS-B",
        options={"maxiter": MAX_ITERATIONS, "gtol": tolerance, "ftol": 1e-8, "maxcor": 8},
    )
    return unpack(solution.x)[1]


def _dense_slope(design: DesignMatrix, slope: Array) -> Array:
    return np.append(slope.sum(dtype=np.float64), slope @ design.dense)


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
