"""From separate trials to a screen: q-values and findings."""

import polars as pl

from reindicate.estimators.discovery import q_values

IS_OK = pl.col("status") == "ok"
# These are challenged. The dbt model `verdicts` decides which of them are candidates.
IS_PRIMARY_BENEFIT = pl.col("is_primary") & pl.col("direction").eq_missing("benefit")


def mark_findings(estimates: pl.DataFrame, fdr: float) -> pl.DataFrame:
    """Each comparator strategy and propensity model is a screen of its own."""
    direction = pl.col("risk_difference").sign()
    agrees = (pl.col("calibrated_risk_ratio") - 1).sign() == direction
    is_believed = IS_OK & (~pl.col("is_calibrated") | agrees)
    decided = with_q_values(
        estimates,
        pl.when("is_calibrated").then("calibrated_p_value").otherwise("p_value"),
        pl.when(is_believed).then(direction),
        ["comparator", "propensity_model"],
    )
    return with_direction(decided, fdr)


def with_direction(estimates: pl.DataFrame, fdr: float) -> pl.DataFrame:
    """Which way a trial points, if it passed its diagnostics and its q-value is below `fdr`."""
    way = pl.when(pl.col("risk_difference") < 0).then(pl.lit("benefit")).otherwise(pl.lit("harm"))
    return estimates.with_columns(direction=pl.when(IS_OK, pl.col("q_value") < fdr).then(way))


def mark_synergies(synergies: pl.DataFrame, fdr: float) -> pl.DataFrame:
    direction = (pl.col("interaction_ratio") - 1).sign()
    decided = with_q_values(
        synergies, pl.col("p_value"), pl.when(IS_OK).then(direction), ["propensity_model"]
    )
    beats_each = pl.max_horizontal("risk_difference_vs_first", "risk_difference_vs_second") < 0
    is_synergistic = (direction < 0) & (pl.col("q_value") < fdr) & beats_each
    return decided.with_columns(is_synergistic=is_synergistic.fill_null(False))


def with_q_values(
    table: pl.DataFrame, p_value: pl.Expr, direction: pl.Expr, screens: list[str]
) -> pl.DataFrame:
    decided = [
        screen.with_columns(
            q_value=q_values(*screen.select(p=p_value, way=direction.fill_null(0)).to_numpy().T)
        )
        for screen in table.partition_by(screens, maintain_order=True)
    ]
    return pl.concat([table.clear(), *decided])
