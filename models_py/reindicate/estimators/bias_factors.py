"""The patterns of bias that the negative controls of many drugs have in common.

A hidden trait, such as seeking care, moves many controls at once, and more so for some drugs than
for others. It therefore shows as a factor of the drugs-by-controls matrix of z-scores.
"""

from typing import NamedTuple

import numpy as np

from reindicate.estimators.arrays import Array

# Pure noise has no singular value much above the root of the rows plus the root of the columns.
NOISE_MARGIN = 1.15
MAX_FACTORS = 4
MIN_SCORE_VARIANCE = 1e-8


class BiasScores(NamedTuple):
    """A score of 0.1 means that the factor moves the log ratio of a typical control by 0.1."""

    mean: Array
    """Trials by factors."""
    covariance: Array
    """Trials by factors by factors: how uncertain each trial's scores are."""
    residuals: Array
    """Trials by controls: the log ratios that the factors leave unexplained."""


def bias_scores(log_ratios: Array, errors: Array, is_reference: Array) -> BiasScores:
    """Find the factors in the reference trials, and score every trial on them.

    The inputs are trials by controls, with a log ratio of NaN where a control is not to be used.
    """
    is_used = np.isfinite(log_ratios)
    precision = np.where(is_used, errors, np.inf) ** -2.0
    values = np.where(is_used, log_ratios, 0)
    z = (values * np.sqrt(precision))[is_reference]
    left, singular, right = np.linalg.svd(z, full_matrices=False)
    noise = np.sqrt(z.any(axis=1).sum()) + np.sqrt(z.any(axis=0).sum())
    kept = np.flatnonzero(singular > NOISE_MARGIN * noise)[:MAX_FACTORS]

    # Each trial is scored on loadings found without it, or its own noise would pass as bias.
    loadings = np.tile(right[kept].T, (len(values), 1, 1))
    loadings[is_reference] -= z[:, :, None] * (left[:, kept] / singular[kept])[:, None]
    usual_error = np.ma.median(np.ma.masked_invalid(errors[is_reference]), axis=0).filled(0)
    size = np.sqrt(np.square(right[kept] * usual_error).sum(axis=1) / z.any(axis=0).sum())
    loadings *= usual_error[:, None] / size

    information = np.einsum("tcf,tc,tcg->tfg", loadings, precision, loadings)
    evidence = np.einsum("tcf,tc->tf", loadings, precision * values)
    spread = _score_variances(
        evidence[is_reference], np.einsum("tff->tf", information)[is_reference]
    )
    covariance = np.linalg.inv(information + np.diag(1 / spread))
    mean = np.einsum("tfg,tg->tf", covariance, evidence)
    return BiasScores(mean, covariance, log_ratios - np.einsum("tcf,tf->tc", loadings, mean))


def _score_variances(evidence: Array, information: Array) -> Array:
    """How much the true scores vary between drugs, by DerSimonian and Laird's moments."""
    is_informed = information > 0
    excess = np.square(evidence) / np.where(is_informed, information, 1) - is_informed
    return np.maximum(excess.sum(axis=0) / information.sum(axis=0), MIN_SCORE_VARIANCE)
