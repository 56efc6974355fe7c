"""What is known on each index date: numbers such as age, and how recently each code was seen."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from reindicate.estimators.arrays import Array

# Upper ends of the recency bins, in days before the index date. One more bin holds the rest.
RECENCY_DAYS = (0, 14, 30, 60, 90, 180, 365)
N_RECENCY_BINS = len(RECENCY_DAYS) + 1
MAX_DAYS_SINCE = np.iinfo(np.int16).max - 1
_BIN_OF_STORED_DAYS = np.searchsorted(RECENCY_DAYS, np.arange(-1, MAX_DAYS_SINCE + 1)).astype(
    np.int8
)

AGE_AND_SEX = slice(0, 2)
KNOT_QUANTILES = (0.2, 0.5, 0.8)


@dataclass(frozen=True)
class Baseline:
    numbers: Array
    """Index dates by `number_names`, age and sex first."""
    number_names: tuple[str, ...]
    last_seen: sparse.csr_array
    """Index dates by covariates: one more than the days since the covariate was last seen."""

    @property
    def n_covariates(self) -> int:
        return int(self.last_seen.shape[1])

    def recency_flags(self, rows: Array) -> sparse.csr_array:
        """One column per covariate and recency bin."""
        seen = self.last_seen[rows]
        columns = seen.indices * N_RECENCY_BINS
        columns += _BIN_OF_STORED_DAYS.take(seen.data)
        return sparse.csr_array(
            (np.ones(seen.nnz, np.float32), columns, seen.indptr),
            shape=(len(rows), self.n_covariates * N_RECENCY_BINS),
        )

    def standardised(self, rows: Array) -> Array:
        return self._standardised.take(rows, axis=0)

    def splines(self, rows: Array) -> Array:
        """The standardised numbers, and linear splines of them."""
        numbers = self.standardised(rows)
        columns, knots = self._knots
        return np.hstack([numbers, np.maximum(numbers[:, columns] - knots, 0)])

    @cached_property
    def scaling(self) -> tuple[Array, Array]:
        centre = self.numbers.mean(axis=0, dtype=np.float64)
        scale = np.maximum(self.numbers.std(axis=0, dtype=np.float64), 1e-3)
        return centre.astype(np.float32), scale.astype(np.float32)

    @cached_property
    def _standardised(self) -> Array:
        centre, scale = self.scaling
        return (self.numbers - centre) / scale

    @cached_property
    def _knots(self) -> tuple[Array, Array]:
        sample = self.standardised(np.arange(0, len(self.numbers), 1 + len(self.numbers) // 50_000))
        hinges = [
            (column, knot)
            for column, values in enumerate(sample.T)
            for knot in np.unique(np.quantile(values, KNOT_QUANTILES, method="nearest"))
            if values.min() < knot < values.max()
        ]
        columns = np.array([column for column, _ in hinges], np.intp)
        return columns, np.array([knot for _, knot in hinges], np.float32)
