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
        order = np.argsort(person, kind="stable").astype(np.int32)
        ordered = person[order]
        starts = np.flatnonzero(np.append(True, ordered[1:] != ordered[:-1])[: len(person)])
        self._membership = sparse.csr_array(
            (
                np.ones(len(person), np.float32),
                order,
                np.append(starts, len(person)).astype(np.int32),
            ),
            shape=(len(starts), len(person)),
        )

    def totals(self, values: Array) -> Array:
        return self._membership @ values

    def weighted_totals(self, values: sparse.csr_array, weights: Array) -> sparse.csr_array:
        rows, starts = self._membership.indices, self._membership.indptr
        return sparse.csr_array((weights[rows], rows, starts), self._membership.shape) @ values

    def standard_error(self, influence: Array) -> Array:
        """One per column of `influence`, which has a row per observation."""
        return np.sqrt(np.square(self.totals(influence)).sum(axis=0))
