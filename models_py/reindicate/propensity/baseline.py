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


def by_recency(last_seen: sparse.csr_array) -> sparse.csr_array:
    """The same values, in one column for each covariate and recency bin."""
    columns = last_seen.indices * N_RECENCY_BINS + _BIN_OF_STORED_DAYS.take(last_seen.data)
    n_rows, n_covariates = last_seen.shape
    return sparse.csr_array(
        (last_seen.data, columns, last_seen.indptr), (n_rows, n_covariates * N_RECENCY_BINS)
    )


@dataclass(frozen=True)
class Baseline:
    numbers: Array
    """Index dates by `number_names`, age and sex first. Quickest in column-major order."""
    number_names: tuple[str, ...]
    recency: sparse.csr_array
    """Every index date's `last_seen`, laid out `by_recency`, as most of its readers want it."""

    @property
    def n_covariates(self) -> int:
        return int(self.recency.shape[1]) // N_RECENCY_BINS

    def last_seen(self, rows: Array | slice = slice(None)) -> sparse.csr_array:
        """Rows by covariates: one more than the days since the covariate was last seen."""
        seen = self.recency[rows]
        return sparse.csr_array(
            (seen.data, seen.indices // N_RECENCY_BINS, seen.indptr),
            shape=(seen.shape[0], self.n_covariates),
        )

    def recency_flags(self, rows: Array, dtype: type = np.float32) -> sparse.csr_array:
        """One column per covariate and recency bin."""
        flags = self.recency[rows]
        flags.data = np.ones(flags.nnz, dtype)
        return flags

    def numbers_of(self, rows: Array, columns: slice = slice(None)) -> Array:
        """`numbers[rows, columns]`, in column-major order."""
        return self.numbers.T[columns].take(rows, axis=1).T

    def standardised(self, rows: Array, columns: slice = slice(None)) -> Array:
        centre, scale = self.scaling
        return (self.numbers_of(rows, columns) - centre[columns]) / scale[columns]

    def splines(self, rows: Array, *beside: Array) -> Array:
        """The standardised numbers, linear splines of them, and any columns to put `beside`."""
        (columns, knots), n_numbers = self._knots, len(self.number_names)
        # Column by column, since numpy is several times faster along the long axis.
        by_column = np.vstack(
            [
                self.standardised(rows).T,
                np.empty((len(knots), len(rows)), np.float32),
                *(each.T for each in beside),
            ],
            dtype=np.float32,
        )
        for hinge, column, knot in zip(by_column[n_numbers:], columns, knots, strict=False):
            np.maximum(by_column[column] - knot, 0, out=hinge)
        return by_column.T

    @cached_property
    def scaling(self) -> tuple[Array, Array]:
        centre = self.numbers.mean(axis=0, dtype=np.float64)
        scale = np.maximum(self.numbers.std(axis=0, dtype=np.float64), 1e-3)
        return centre.astype(np.float32), scale.astype(np.float32)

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
