"""The paper's intervals, adjusted p-values and findings, from the redraws of each trial."""

import numpy as np
import polars as pl
from scipy import special

from reindicate.estimators.balance import MAX_UNBALANCED_SHARE
from reindicate.estimators.discovery import q_values, selective_z
from reindicate.protocols.trials.diagnostics import MIN_EVENTS
from reindicate.warehouse.stored import TRIAL_KEY

Z = 1.96
COUNTS = "^(n|events)_.*$"
MEASURES = "^(risk|crude|person_years)_.*$"
DETAILS = {
    "no_comparators": "nobody is eligible for one of the arms",
    "too_few_events": f"fewer than {MIN_EVENTS} events in both arms together",
    "too_few_comparators": "no more than three comparators per user, so none can be redrawn",
    "unbalanced": f"{MAX_UNBALANCED_SHARE:.0%} or more of the covariates are unbalanced",
}


def summarise_redraws(trials: pl.DataFrame, redraws: pl.DataFrame) -> pl.DataFrame:
    """One row for each of `trials`, which say whether their pool `can_be_redrawn`."""
    difference = pl.col("risk_difference")
    means = redraws.group_by(TRIAL_KEY).agg(
        pl.col(COUNTS).mean(),
        pl.col(MEASURES).mean(),
        spread=difference.std(),
        unbalanced_share=(pl.col("n_unbalanced_after") / pl.col("n_covariates")).mean(),
    )
    error = pl.when(pl.col("can_be_redrawn") & (pl.col("spread") > 0)).then("spread")
    status = (
        pl.when(difference.is_null())
        .then(pl.lit("no_comparators"))
        .when(pl.col("events_users") + pl.col("events_comparators") < MIN_EVENTS)
        .then(pl.lit("too_few_events"))
        .when(~pl.col("can_be_redrawn"))
        .then(pl.lit("too_few_comparators"))
        # Redraws agree exactly only if no comparator has the event, or all do.
        .when(error.is_null())
        .then(pl.lit("too_few_events"))
        .when(pl.col("unbalanced_share") >= MAX_UNBALANCED_SHARE)
        .then(pl.lit("unbalanced"))
        .otherwise(pl.lit("ok"))
    )
    return (
        trials.join(means, on=TRIAL_KEY, maintain_order="left")
        .with_columns(
            pl.col(COUNTS).round().cast(pl.Int64),
            status=status,
            status_detail=status.replace_strict(DETAILS, default=None),
            iptw_risk_difference=difference,
            standard_error=error,
            ci_lower=difference - Z * error,
            ci_upper=difference + Z * error,
            p_value=2 * special.ndtr(-(difference / error).abs()),
        )
        .drop("can_be_redrawn", "spread", "unbalanced_share")
    )


def mark_findings(estimates: pl.DataFrame, fdr: float) -> pl.DataFrame:
    """Each comparator strategy and propensity model is a screen of its own."""
    screens = estimates.partition_by("comparator", "propensity_model", maintain_order=True)
    return pl.concat(_mark_screen(screen, fdr) for screen in screens)


def _mark_screen(screen: pl.DataFrame, fdr: float) -> pl.DataFrame:
    """Benjamini-Hochberg over one family, with benefits, harms and unbalanced trials all in it."""
    one_family = np.full(len(screen), -1)
    q = q_values(screen["p_value"].to_numpy(), one_family)
    margin = selective_z(q < fdr, one_family, fdr)[0] * pl.col("standard_error")
    is_ok = pl.col("status") == "ok"
    difference = pl.when(is_ok).then("risk_difference")
    way = pl.when(difference < 0).then(pl.lit("benefit")).otherwise(pl.lit("harm"))
    return screen.with_columns(q_value=q).with_columns(
        direction=pl.when(is_ok, pl.col("q_value") < fdr).then(way),
        adjusted_risk_difference=difference,
        adjusted_ci_lower=difference - margin,
        adjusted_ci_upper=difference + margin,
    )
