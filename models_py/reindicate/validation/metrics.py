"""Error rates over repeated data sets, with Monte Carlo intervals clustered by data set.

Trials of one data set share their people and their model, so they do not count as independent.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy import stats

from reindicate.simulation.effects import GRADED_BENEFITS

METHOD = ["level", "protocol", "propensity_model"]
CONFIDENCE = 0.95
Z = stats.norm.ppf((1 + CONFIDENCE) / 2)
# An effect of this many standard errors has 80% power.
POWERED = Z + stats.norm.ppf(0.8)
# A class counts as planted only if its members' mean effect is as large as a planted drug's.
WEAKEST_BENEFIT = max(GRADED_BENEFITS)


class Figure(NamedTuple):
    value: float | None = None
    lower: float | None = None
    upper: float | None = None


def summarise(trials: pl.DataFrame) -> pl.DataFrame:
    """One row per scenario and METHOD, and then for `all` scenarios if there are several.

    Each figure is a struct of its value and its interval.
    """
    data_sets = _totals_by_data_set(trials)
    if data_sets["scenario"].n_unique() > 1:
        data_sets = pl.concat([data_sets, data_sets.with_columns(scenario=pl.lit("all"))])
    key = ["scenario", *METHOD]
    rows = [
        dict(zip(key, method, strict=True))
        | {"n_data_sets": totals.height, "n_trials": totals["n"].sum()}
        | {name: figure._asdict() for name, figure in _figures(totals).items()}
        | _counts(totals)
        for method, totals in data_sets.group_by(key, maintain_order=True)
    ]
    return pl.DataFrame(rows, infer_schema_length=None)


def _counts(totals: pl.DataFrame) -> dict[str, str]:
    total = totals.select("^n_.*$").sum().row(0, named=True)
    return {
        "false_candidates": "{n_unplanted_candidates} of {n_candidates}".format(**total),
        "false_harms": "{n_unplanted_harms} of {n_harms}".format(**total),
        "found_effects": "{n_powered_found} of {n_powered}".format(**total),
    }


def _figures(totals: pl.DataFrame) -> dict[str, Figure]:
    def columns(*names: str) -> np.ndarray:
        return totals.select(names).to_numpy().astype(float)

    def error_ratio(n: float, error: float, squared: float, variance: float) -> float:
        return np.sqrt(variance / n / ((squared - error**2 / n) / (n - 1)))

    return {
        "bias": _jackknife(columns("n_estimated", "error"), lambda n, error: error / n),
        "rmse": _jackknife(
            columns("n_estimated", "squared_error"), lambda n, squared: np.sqrt(squared / n), 0
        ),
        "se_over_spread": _jackknife(
            columns("n_estimated", "error", "squared_error", "variance"), error_ratio, 0
        ),
        "coverage": _share(columns("n_estimated", "n_covered")),
        "calibrated_coverage": _share(columns("n_calibrated", "n_calibrated_covered")),
        "late_coverage": _share(columns("n_late", "n_late_covered")),
        "ok": _share(columns("n", "n_ok")),
        "false_discovery_rate": _share(columns("n_data_sets", "false_share")),
        "unplanted_discovery_rate": _share(columns("n_data_sets", "unplanted_share")),
        "false_harm_rate": _share(columns("n_data_sets", "false_harm_share")),
        "false_findings": _share(columns("n", "n_false_findings")),
        "power": _share(columns("n_planted", "n_found")),
        "found": _share(columns("n_powered", "n_powered_found")),
    }


def _totals_by_data_set(trials: pl.DataFrame) -> pl.DataFrame:
    return trials.group_by("scenario", *METHOD, "seed", maintain_order=True).agg(
        n_data_sets=1, n=pl.len(), **_estimate_totals(), **_verdict_totals()
    )


def _estimate_totals() -> dict[str, pl.Expr]:
    error = pl.col("risk_difference") - pl.col("true_risk_difference")
    is_estimated = error.is_not_null() & pl.col("standard_error").is_not_null()
    error = error.filter(is_estimated)
    covers = pl.col("true_risk_difference").is_between("ci_lower", "ci_upper")
    # A trial that could not be calibrated is held to the interval that it has.
    calibrated_covers = pl.col("true_risk_ratio").is_between(
        pl.coalesce("calibrated_ci_lower", "rr_ci_lower"),
        pl.coalesce("calibrated_ci_upper", "rr_ci_upper"),
    )
    late_covers = pl.col("true_late_hazard_ratio").is_between("late_ci_lower", "late_ci_upper")
    return {
        "n_ok": (pl.col("status") == "ok").sum(),
        "n_estimated": is_estimated.sum(),
        "error": error.sum(),
        "squared_error": (error**2).sum(),
        "variance": (pl.col("standard_error").filter(is_estimated) ** 2).sum(),
        "n_covered": covers.filter(is_estimated).sum(),
        "n_calibrated": calibrated_covers.count(),
        "n_calibrated_covered": calibrated_covers.sum(),
        "n_late": late_covers.count(),
        "n_late_covered": late_covers.sum(),
    }


def _verdict_totals() -> dict[str, pl.Expr]:
    planted = pl.col("planted_hazard_ratio")
    true_sign = pl.coalesce("true_risk_difference", planted - 1).sign()
    reported_sign = pl.col("direction").replace_strict({"benefit": -1, "harm": 1}, default=None)
    is_candidate, is_harm = (pl.col("verdict").eq_missing(each) for each in ("candidate", "harm"))
    unplanted_candidates = (is_candidate & (planted >= 1)).sum()
    unplanted_harms = (is_harm & (planted <= 1)).sum()
    is_planted = (planted <= WEAKEST_BENEFIT) | (planted >= 1 / WEAKEST_BENEFIT)
    is_found = is_planted & pl.when(planted < 1).then(is_candidate).otherwise(is_harm)
    log_error = (pl.col("rr_ci_upper") / pl.col("rr_ci_lower")).log() / (2 * Z)
    true_z = pl.col("true_risk_ratio").log().abs() / log_error
    # A trial that failed has no standard error, and must not escape being counted as missed.
    is_powered = is_planted & (true_z >= POWERED).fill_null(pl.col("status") == "failed")
    n_candidates = is_candidate.sum().clip(lower_bound=1)
    return {
        "n_candidates": is_candidate.sum(),
        "n_unplanted_candidates": unplanted_candidates,
        "n_harms": is_harm.sum(),
        "n_unplanted_harms": unplanted_harms,
        "false_share": (is_candidate & (true_sign >= 0)).sum() / n_candidates,
        "unplanted_share": unplanted_candidates / n_candidates,
        "false_harm_share": unplanted_harms / is_harm.sum().clip(lower_bound=1),
        "n_false_findings": ((pl.col("status") == "ok") & (reported_sign != true_sign)).sum(),
        "n_planted": is_planted.sum(),
        "n_found": is_found.sum(),
        "n_powered": is_powered.sum(),
        "n_powered_found": (is_powered & is_found).sum(),
    }


def _jackknife(
    totals: np.ndarray, statistic: Callable[..., float], floor: float = -np.inf
) -> Figure:
    """`totals` has a row per data set, and counts its trials in the first column."""
    totals = totals[totals[:, 0] > 0]
    size, overall = len(totals), totals.sum(axis=0)
    with np.errstate(divide="ignore", invalid="ignore"):
        value = float(statistic(*overall))
        left_out = np.array([statistic(*(overall - one)) for one in totals])
    if not np.isfinite(value):
        return Figure()
    if size < 2 or not np.isfinite(left_out).all():
        return Figure(value)
    margin = stats.t.ppf((1 + CONFIDENCE) / 2, size - 1) * np.sqrt((size - 1) * left_out.var())
    return Figure(value, max(value - margin, floor), value + margin)


def _share(totals: np.ndarray) -> Figure:
    """Clopper-Pearson at the effective sample size, so that 0 of n still has a width."""
    share, lower, upper = _jackknife(totals, lambda n, hits: hits / n)
    if share is None or lower is None or upper is None:
        return Figure(share)
    size = totals[:, 0].sum()
    variance = ((upper - lower) / 2 / Z) ** 2
    if variance > 0:
        size = min(size, share * (1 - share) / variance)
    hits, misses, tail = size * share, size * (1 - share), (1 - CONFIDENCE) / 2
    return Figure(
        share,
        float(stats.beta.ppf(tail, hits, misses + 1)) if hits else 0.0,
        float(stats.beta.isf(tail, hits + 1, misses)) if misses else 1.0,
    )
