"""A screen of all outcomes has too many trials to give each a page. Choose those that get one."""

import polars as pl

MAX_FULL_TRIALS = 300


def shown_in_full(estimates: pl.DataFrame) -> pl.DataFrame:
    """Every candidate, then the other refitted trials: benefits first, each by its q-value."""
    refitted = estimates.filter(~pl.col("is_first_pass")).sort(
        ~pl.col("is_candidate"),
        ~pl.col("is_primary"),
        "direction",
        "q_value",
        "drug_id",
        "outcome",
        nulls_last=True,
    )
    return refitted.head(max(MAX_FULL_TRIALS, int(refitted["is_candidate"].sum())))
