"""Empirical Bayes: pull each drug's estimate towards no effect, as far as the screen suggests."""

import numpy as np
from scipy import special

from reindicate.estimators.arrays import Array

# The true log ratios are a mixture of normals around zero with these spreads, in fitted shares.
SPREADS = np.array([0, 0.05, 0.1, 0.2, 0.4, 0.8, 1.6])
# Imagined drugs of each spread, which keep a small screen from believing its own noise.
PRIOR_COUNTS = np.array([2, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1])
N_ITERATIONS = 200


def shrunk(log_ratios: Array, errors: Array) -> Array:
    """Posterior means, which unlike the estimates are not exaggerated at the top of a ranking."""
    variance = np.square(SPREADS) + np.square(errors)[:, None]
    likelihood = special.softmax(
        -(np.square(log_ratios)[:, None] / variance + np.log(variance)) / 2, axis=1
    )
    counts = PRIOR_COUNTS
    for _ in range(N_ITERATIONS):
        membership = likelihood * counts
        membership /= membership.sum(axis=1, keepdims=True)
        counts = membership.sum(axis=0) + PRIOR_COUNTS
    return log_ratios * (membership * np.square(SPREADS) / variance).sum(axis=1)
