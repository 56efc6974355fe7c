"""A frame's covariates as columns of numbers, and whether its arms overlap in them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from reindicate.errors import ReindicateError
from reindicate.estimators.arrays import Array
from reindicate.estimators.overlap import preference_scores
from reindicate.estimators.weights import Estimand

# Whole numbers with no more distinct values than this are taken as codes, such as of a region.
MAX_CODES = 10
# A row whose preference score is this near 0 or 1 has nobody like it in the other arm.
MIN_PREFERENCE = 0.002


class Covariates(NamedTuple):
    names: list[str]
    columns: Array
    """One for each number, and for each level of a category."""

    @property
    def design(self) -> Array:
        """An intercept, and the columns standardised."""
        spread = np.maximum(self.columns.std(axis=0), 1e-12)
        standardised = (self.columns - self.columns.mean(axis=0)) / spread
        return np.column_stack([np.ones(len(self.columns)), standardised])


def declared_categories(frame: Any) -> list[str]:
    """pandas' categories of numbers arrive in polars as plain numbers."""
    if not hasattr(frame, "select_dtypes"):
        return []
    return list(frame.select_dtypes("category").columns)


def expand(data: pl.DataFrame, names: Sequence[str], categorical: Sequence[str]) -> Covariates:
    if not names:
        return Covariates([], np.empty((len(data), 0)))
    chosen = data.select(names)
    categories = [each.name for each in chosen if each.name in categorical or _is_category(each)]
    expanded = chosen.to_dummies(categories) if categories else chosen
    return Covariates(expanded.columns, expanded.cast(pl.Float64).to_numpy())


def _is_category(column: pl.Series) -> bool:
    if column.dtype in (pl.String, pl.Categorical, pl.Enum):
        return True
    is_whole = column.dtype.is_numeric() and (column == column.round()).all()
    return is_whole and 2 < column.n_unique() <= MAX_CODES


def require_overlap(
    covariates: Covariates, logit: Array, is_user: Array, estimand: Estimand, outcome_sd: float
) -> None:
    """Stop if enough of the target population lacks counterparts to bias the estimate.

    No weighting can stand in for such rows. They are borne only while they could not move a risk
    difference by more than about its standard error.
    """
    if estimand == "overlap":
        is_target = np.zeros_like(is_user)
    else:
        is_target = is_user if estimand == "att" else np.ones_like(is_user)
    preference = preference_scores(logit, is_user)
    is_extreme = np.minimum(preference, 1 - preference) < MIN_PREFERENCE
    is_unmatched = is_extreme & is_target
    tolerated = outcome_sd * np.sqrt(1 / is_user.sum() + 1 / (~is_user).sum())
    if not is_extreme.all() and is_unmatched.sum() <= tolerated * is_target.sum():
        return
    apart = is_unmatched if is_unmatched.any() and not is_extreme.all() else is_user
    standardised = covariates.design[:, 1:]
    cause = covariates.names[int(np.abs(standardised[apart].mean(axis=0)).argmax())]
    raise ReindicateError(
        f"the arms do not overlap: {apart.sum()} rows have nobody like them in the other arm, "
        f"mostly by {cause!r}; leave those rows out, or merge that level with another"
    )
