"""Pool each drug's estimates across databases, and decide whether its finding replicates."""

import math
from typing import Any

import numpy as np
import polars as pl
from scipy import special

from reindicate.estimators.arrays import Z_95
from reindicate.estimators.discovery import q_values
from reindicate.estimators.meta_analysis import pool
from reindicate.warehouse.stored import frame_schema, result_frame

Row = dict[str, Any]

MIN_DATABASES = 2
# A database replicates a finding when its own one-sided p-value is below 0.05.
REPLICATING_Z = float(special.ndtri(0.95))
RATIO = ("risk_ratio", "rr_ci_lower", "rr_ci_upper")
CALIBRATED_RATIO = ("calibrated_risk_ratio", "calibrated_ci_lower", "calibrated_ci_upper")


def pool_estimates(trials: pl.DataFrame, fdr: float) -> dict[str, pl.DataFrame]:
    """`combined_estimates` and `database_estimates`, from the matched trials of `match_drugs`."""
    estimates = _database_estimates(trials)
    drugs = estimates.partition_by("drug_key", "outcome", maintain_order=True)
    rows = [_pooled_row(drug) for drug in drugs]
    tested = [row for row in rows if "p_value" in row]
    p_values = np.array([row["p_value"] for row in tested])
    directions = np.sign([row["common_risk_ratio"] - 1 for row in tested])
    for row, q_value in zip(tested, q_values(p_values, directions), strict=True):
        row["q_value"] = q_value
    judged = [row | _verdict(row, drug, fdr) for row, drug in zip(rows, drugs, strict=True)]
    return {
        "combined_estimates": result_frame("combined_estimates", judged),
        "database_estimates": estimates.select(list(frame_schema("database_estimates"))),
    }


def _database_estimates(trials: pl.DataFrame) -> pl.DataFrame:
    is_calibrated = pl.col("calibrated_risk_ratio").is_not_null()
    error = (pl.col("rr_ci_upper") / pl.col("rr_ci_lower")).log() / (2 * Z_95)
    log_ratio = pl.col("risk_ratio").log()
    is_usable = (pl.col("status") == "ok") & log_ratio.is_finite() & error.is_finite() & (error > 0)
    return trials.with_columns(
        *(
            pl.when(is_calibrated).then(calibrated).otherwise(raw).alias(raw)
            for raw, calibrated in zip(RATIO, CALIBRATED_RATIO, strict=True)
        ),
        is_calibrated=is_calibrated,
        # Databases may write an outcome's name in different cases.
        outcome=pl.col("outcome").first().over(pl.col("outcome").str.to_lowercase()),
    ).with_columns(log_ratio=log_ratio, error=error, is_pooled=is_usable.fill_null(False))


def _pooled_row(drug: pl.DataFrame) -> Row:
    """The drug goes by its name in the first database that has it."""
    pooled = drug.filter("is_pooled")
    row = drug.select("level", "drug_key", "drug_name", "outcome").row(0, named=True)
    row["n_databases"] = pooled.height
    if pooled.height < MIN_DATABASES:
        return row
    fit = pool(pooled["log_ratio"].to_numpy(), pooled["error"].to_numpy())
    return row | {
        "is_calibrated": pooled["is_calibrated"].all(),
        "risk_ratio": fit.random.value,
        "rr_ci_lower": fit.random.ci_lower,
        "rr_ci_upper": fit.random.ci_upper,
        "tau": fit.tau,
        "i_squared": fit.i_squared,
        "heterogeneity_p_value": fit.heterogeneity_p_value,
        "common_risk_ratio": fit.common.value,
        "common_ci_lower": fit.common.ci_lower,
        "common_ci_upper": fit.common.ci_upper,
        "p_value": fit.common.p_value,
    }


def _verdict(row: Row, drug: pl.DataFrame, fdr: float) -> Row:
    if row["n_databases"] < MIN_DATABASES:
        reason = "Fewer than two databases published an estimate that passed its diagnostics."
        return {"verdict": "unreliable", "verdict_reason": reason}
    sign = math.copysign(1, row["common_risk_ratio"] - 1)
    z = sign * pl.col("log_ratio") / pl.col("error")
    replicating = drug.filter("is_pooled", z > REPLICATING_Z)
    direction = "benefit" if sign < 0 else "harm"
    finding = f"Pooled, users had {'fewer' if sign < 0 else 'more'} outcomes than chance explains"
    if row["q_value"] >= fdr:
        verdict = "no_clear_effect"
        reason = "Chance or bias could explain the difference, given how many drugs were pooled."
    elif replicating.height < MIN_DATABASES:
        verdict, reason = "doubtful", f"{finding}, but no two databases show it by themselves."
    # A bias such as late coding is in every database, so pooling does not dispel it.
    elif replicating.filter(pl.col("verdict") != "doubtful").height < MIN_DATABASES:
        verdict, reason = "doubtful", f"{finding}, but databases that show it doubt it themselves."
    elif (
        replicating.filter(
            pl.col("verdict") != "doubtful", pl.col("is_first_pass").ne_missing(True)
        ).height
        < MIN_DATABASES
    ):
        verdict = "doubtful"
        reason = f"{finding}, but partly in a first pass. Screen it as a named outcome."
    elif drug["looks_ahead"].any():
        verdict, reason = "doubtful", f"{finding}, but the design looks into the future."
    elif drug.filter("is_pooled", z < -Z_95, pl.col("direction").is_not_null()).height:
        verdict, reason = "doubtful", f"{finding}, but one database found the opposite."
    else:
        verdict = "candidate" if sign < 0 else "harm"
        reason = f"{finding}, and at least two databases show it by themselves."
    if not row["is_calibrated"]:
        reason += " Some of the estimates are not calibrated by negative controls."
    return {
        "n_replicating": replicating.height,
        "direction": None if verdict == "no_clear_effect" else direction,
        "verdict": verdict,
        "verdict_reason": reason,
    }
