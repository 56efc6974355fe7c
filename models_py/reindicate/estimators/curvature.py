"""The curvature of a ridge regression's loss, by which its search is steered."""

import numpy as np
from scipy import sparse

from reindicate.estimators.arrays import Array

# Its errors cost steps and leave the fit as it is, so a sample will do: these rows, or this share.
CURVATURE_ROWS, CURVATURE_SHARE = 5000, 0.05
# Keeps the steps short along columns that repeat each other, where the slope is only rounding.
RELATIVE_JITTER = 1e-5


class Scaling:
    """Steps that are nearly uncorrelated, each in units of its own standard error.

    A flag's step leaves the fit of the dense columns as it is, and the bins of one covariate are
    whitened together. Only what two covariates share beyond the dense columns is left over.
    """

    def __init__(
        self,
        columns: Array,
        flags: sparse.csr_array,
        curvature: Array,
        dense_penalty: Array,
        penalty: Array,
    ) -> None:
        rows, weights = curvature_sample(curvature)
        dense, hessian = dense_hessian(columns[rows], weights, dense_penalty)
        self._whiten = np.linalg.inv(np.linalg.cholesky(hessian)).T
        self._shape, self._used = penalty.shape, np.isfinite(penalty).any(axis=1)
        is_free = np.isfinite(penalty[self._used])

        moments = nested_totals(flags[rows].T @ (dense * weights[:, None]), penalty.shape[1])
        moments = moments[self._used] * is_free[:, :, None]
        totals, overlap = moments[:, :, 0], moments @ self._whiten
        self._overlap = overlap.reshape(-1, len(hessian))
        bins = np.arange(penalty.shape[1])
        blocks = totals[:, np.minimum.outer(bins, bins)] * (is_free[:, :, None] & is_free[:, None])
        blocks -= overlap @ overlap.mT
        blocks[:, bins, bins] += (
            np.where(is_free, penalty[self._used], 1) + RELATIVE_JITTER * totals
        )
        self._blocks = np.linalg.inv(np.linalg.cholesky(blocks)) * is_free[:, None]
        self.n_steps = len(hessian) + is_free.size

    def changes(self, steps: Array) -> Array:
        """How these steps change the dense coefficients, and then those of the flags."""
        dense_steps, flag_steps = steps[: len(self._whiten)], steps[len(self._whiten) :]
        used = np.einsum("cb,cbk->ck", flag_steps.reshape(-1, self._shape[1]), self._blocks)
        flags = np.zeros(self._shape)
        flags[self._used] = used
        return np.append(self._whiten @ (dense_steps - used.ravel() @ self._overlap), flags)

    def gradient(self, slopes: Array) -> Array:
        """From the slope along each coefficient, to that along each step."""
        whitened = slopes[: len(self._whiten)] @ self._whiten
        left = slopes[len(self._whiten) :].reshape(self._shape)[self._used]
        left -= (self._overlap @ whitened).reshape(-1, self._shape[1])
        return np.append(whitened, np.einsum("cbk,ck->cb", self._blocks, left))


def nested_totals(totals: Array, n_bins: int) -> Array:
    """From a row for each covariate and bin, to covariates by bins that include earlier ones."""
    return totals.reshape(-1, n_bins, *totals.shape[1:]).cumsum(axis=1, dtype=np.float64)


def curvature_sample(curvature: Array) -> tuple[Array, Array]:
    """Rows drawn evenly through the running total of curvature, and what each stands for."""
    size = max(CURVATURE_ROWS, int(CURVATURE_SHARE * len(curvature)))
    if size >= len(curvature):
        return np.arange(len(curvature)), curvature.astype(np.float64)
    running = curvature.cumsum(dtype=np.float64)
    spacing = max(running[-1] / size, np.finfo(float).tiny)
    n_draws = np.diff(np.rint(running / spacing), prepend=0)
    rows = np.flatnonzero(n_draws)
    return rows, n_draws[rows] * spacing


def dense_hessian(columns: Array, weights: Array, penalty: Array) -> tuple[Array, Array]:
    """The columns behind one of ones, and their penalised Hessian."""
    dense = np.column_stack([np.ones(len(columns)), columns])
    rooted = dense * np.sqrt(weights)[:, None]
    hessian = rooted.T @ rooted
    return dense, hessian + np.diag(penalty + RELATIVE_JITTER * hessian.diagonal())
