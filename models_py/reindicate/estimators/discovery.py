"""False discovery control over a screen."""

import numpy as np
from scipy import special

from reindicate.estimators.arrays import Array


def q_values(p_values: Array, direction: Array) -> Array:
    """Benjamini-Hochberg with benefits (direction below 0) and harms as separate families.

    Every trial counts in both families, with p = 1 unless it points that way, so confounded harms
    cannot loosen the bar for benefits. Give direction 0 to a trial that is not to be believed.
    """
    q = np.ones(len(p_values))
    for family in (direction < 0, direction > 0):
        counted = family & np.isfinite(p_values)
        if counted.any():
            q[counted] = _benjamini_hochberg(np.where(counted, p_values, 1))[counted]
    return q


def _benjamini_hochberg(p_values: Array) -> Array:
    """statsmodels and scipy.stats have this too, but take half a second to import."""
    largest_first = np.argsort(p_values)[::-1]
    ranks = np.arange(len(p_values), 0, -1)
    q = np.empty(len(p_values))
    q[largest_first] = np.minimum.accumulate(p_values[largest_first] * len(p_values) / ranks)
    return q


def selective_z(is_discovery: Array, direction: Array, fdr: float) -> Array:
    """How many standard errors an interval needs to exclude no effect exactly for discoveries.

    These are Benjamini and Yekutieli's (2005) intervals, which allow for having been picked from
    many. They are wider the fewer discoveries their family has.
    """
    found = [(is_discovery & family).sum() for family in (direction < 0, direction > 0)]
    level = fdr * np.maximum(np.where(direction < 0, *found), 1) / len(direction)
    return -special.ndtri(level / 2)
