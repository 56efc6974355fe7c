"""Array types and the two reductions that every estimator uses."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse, special

Array: TypeAlias = NDArray[Any]

Z_95 = float(special.ndtri(0.975))


def two_sided_p(z: float) -> float:
    return float(2 * special.ndtr(-abs(z)))


class Clusters:
    """Rows that belong to one person, whose influences add before they are squared."""

    def __init__(self, person: Array) -> None:
        # Rows mostly come in order of person, and this sort then takes one pass.
        order = np.argsort(person, kind="stable")
        ordered = person[order]
        self._cluster = np.zeros(len(person), np.intp)
        self._cluster[order[1:]] = np.cumsum(ordered[1:] != ordered[:-1])

    def totals(self, values: Array) -> Array:
        return np.bincount(self._cluster, values)

    def weighted_totals(self, values: sparse.sparray, weights: Array) -> sparse.csr_array:
        """The columns of `values` by people. Only totals that are not zero are stored."""
        cells = values.tocoo(copy=False)
        weighted = cells.data * weights[cells.row]
        kept = np.flatnonzero(weighted != 0)
        return sparse.csr_array(
            (weighted[kept], (cells.col[kept], self._cluster[cells.row[kept]])), values.shape[::-1]
        )

    def standard_error(self, influence: Array) -> Array:
        """One per column of `influence`, which has a row per observation."""
        totals = np.apply_along_axis(self.totals, 0, influence)
        return np.sqrt(np.square(totals).sum(axis=0))
