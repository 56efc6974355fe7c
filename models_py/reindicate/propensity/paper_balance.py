"""The paper's proportion of the arms, and its balance: of age, sex and ever-seen codes."""

from collections.abc import Iterator

import numpy as np

from reindicate.estimators.arrays import Array
from reindicate.estimators.balance import Moments
from reindicate.estimators.weights import Weights
from reindicate.propensity.baseline import AGE_AND_SEX, Baseline

COMPARATORS_PER_USER = 3
USER_SHARE = 1 / (1 + COMPARATORS_PER_USER)


def paper_smd(
    baseline: Baseline, rows: Array, own_covariates: list[int], *weightings: Weights
) -> Iterator[Array]:
    """Yield the covariates' standardised mean differences under each of the weightings.

    The trial's own drug is left out, and so are codes that nobody in the trial has.
    """
    seen = baseline.last_seen(rows)
    seen.data = np.ones(seen.nnz)
    for weights in weightings:
        shares = weights.shares @ seen
        shares[:, own_covariates] = 0
        demographics = Moments.of_columns(baseline.numbers_of(rows, AGE_AND_SEX), weights)
        yield demographics.beside(Moments.of_flags(shares[:, shares.any(axis=0)])).smd
