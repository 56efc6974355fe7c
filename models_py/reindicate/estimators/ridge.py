"""Ridge regression on a few dense columns beside many sparse flags."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np
from scipy import optimize, sparse

from reindicate.estimators.arrays import Array

# From linear predictors to the summed loss, and its first and second derivatives by row.
Loss: TypeAlias = Callable[[Array], tuple[float, Array, Array]]

# Keeps a dense column that separates the arms, or repeats another, from diverging.
DENSE_PENALTY = 1.0
MAX_ITERATIONS = 200
# Sums in single precision are kept this short, so that their error does not grow with the rows.
ROWS_PER_SUM = 20_000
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
        return DesignMatrix(self.dense[rows], self.flags[rows], self.n_bins)

    def flag_totals(self, weights: Array) -> Array:
        """Weighted counts of the nested flags: covariates by bins."""
        return (self._transposed @ weights).reshape(-1, self.n_bins).cumsum(axis=1)

    @cached_property
    def _transposed(self) -> sparse.csc_array:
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
    dense = np.column_stack([np.ones(len(design.dense), np.float32), design.dense])
    dense_penalty = np.append(1e-6, np.full(design.dense.shape[1], DENSE_PENALTY))
    if start is None:
        first_flags = np.zeros(penalty.shape)
        first_dense = _newton(dense, loss, dense_penalty)
    else:
        first_flags = np.where(np.isfinite(penalty), start.flags, 0)
        first_dense = np.append(start.intercept, start.dense)

    curvature = loss(RidgeFit(first_dense[0], first_dense[1:], first_flags).predict(design))[2]
    whiten = np.linalg.inv(np.linalg.cholesky(_hessian(dense, curvature, dense_penalty))).T
    totals = design.flag_totals(curvature)
    free = np.isfinite(penalty) & (totals > 0)
    centre = totals[free] / curvature.sum(dtype=np.float64)
    scale = 1 / np.sqrt(np.maximum(totals[free] * (1 - centre), 0) + penalty[free])
    n_dense = dense.shape[1]

    def unpack(steps: Array) -> tuple[Array, RidgeFit]:
        flag_steps = scale * steps[n_dense:]
        coefficients = first_dense + whiten @ steps[:n_dense]
        flags = first_flags.copy()
        flags[free] += flag_steps
        return coefficients, RidgeFit(
            coefficients[0] - centre @ flag_steps, coefficients[1:], flags
        )

    def objective(steps: Array) -> tuple[float, Array]:
        coefficients, fit = unpack(steps)
        value, slope, _ = loss(fit.predict(design))
        dense_pull, flag_pull = dense_penalty * coefficients, penalty[free] * fit.flags[free]
        dense_slope = slope @ dense
        flag_slope = design.flag_totals(slope)[free] - centre * dense_slope[0]
        value += (dense_pull @ coefficients + flag_pull @ fit.flags[free]) / 2
        return value, np.append(
            (dense_slope + dense_pull) @ whiten, (flag_slope + flag_pull) * scale
        )

    solution = optimize.minimize(
        objective,
        np.zeros(n_dense + len(scale)),
        jac=True,
        method="L-BFGS-B",
        options={"maxiter": MAX_ITERATIONS, "gtol": tolerance, "ftol": 1e-8, "maxcor": 5},
    )
    return unpack(solution.x)[1]


def _hessian(dense: Array, curvature: Array, penalty: Array) -> Array:
    rooted = dense * np.sqrt(curvature)[:, None]
    blocks = np.split(rooted, range(ROWS_PER_SUM, len(rooted), ROWS_PER_SUM))
    hessian: Array = np.array([block.T @ block for block in blocks], np.float64).sum(axis=0)
    # The relative term absorbs single-precision rounding between columns that repeat each other.
    return hessian + np.diag(penalty + 1e-5 * hessian.diagonal())


def _newton(dense: Array, loss: Loss, penalty: Array) -> Array:
    def evaluate(coefficients: Array) -> tuple[float, Array, Array]:
        value, slope, curvature = loss(dense @ coefficients.astype(np.float32))
        pull = penalty * coefficients
        return value + float(pull @ coefficients) / 2, slope @ dense + pull, curvature

    coefficients = np.zeros(dense.shape[1])
    value, gradient, curvature = evaluate(coefficients)
    for _ in range(MAX_ITERATIONS):
        step = np.linalg.solve(_hessian(dense, curvature, penalty), gradient)
        if step @ gradient < 1:
            break
        while (trial := evaluate(coefficients - step))[0] > value and step @ gradient > 1e-3:
            step /= 2
        coefficients = coefficients - step
        value, gradient, curvature = trial
    return coefficients
