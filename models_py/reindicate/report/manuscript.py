"""Tables as a journal prints them. Counts stay numbers, and a withheld one is empty."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import polars as pl

from reindicate.report import formats, holdout
from reindicate.report.formats import Row
from reindicate.report.screen import Screen, Trial
from reindicate.report.side_analyses import sensitivity_analyses, subgroups
from reindicate.warehouse.results import spreadsheet_safe

# Ends the name of a covariate that is balanced as log(1 + x).
LOGGED = " (log)"
BYTE_ORDER_MARK = "\ufeff"


def results_csv(screen: Screen) -> str:
    shared = setting(screen)
    rows = [identity(t) | _results(t) | _held_out(screen, t) | shared for t in screen.trials]
    return as_csv(rows, "Drug")


def side_analyses_csv(screen: Screen) -> str:
    shared = setting(screen)
    rows = [
        {**identity(trial), "Analysis": row["name"], **_effect(row), "Status": row["status"]}
        | shared
        for trial in screen.trials
        for row in sensitivity_analyses(trial) + subgroups(trial)
    ]
    return as_csv(rows, "Drug")


def attrition_csv(screen: Screen) -> str:
    titles = {"unit": "Counting", "rule": "Rule", "n_lost": "Left out", "n_remaining": "Remaining"}
    steps = screen.published.rows("attrition", "unit", "step")
    return as_csv([{title: step[key] for key, title in titles.items()} for step in steps], "Rule")


def baseline_csv(screen: Screen, tables: Iterable[tuple[Trial, Sequence[Row]]]) -> str:
    """From each trial and its `baseline`."""
    shared = setting(screen)
    rows = [{**identity(trial), **row, **shared} for trial, table in tables for row in table]
    return as_csv(rows, "Characteristic")


def baseline(trial: Trial) -> list[dict[str, str]]:
    """The arms' sizes, then key covariates, then the others from the most to the least common."""
    sizes = {
        "Characteristic": "Index dates, n",
        "Users": formats.count(trial["n_users"]),
        "Comparators": formats.count(trial["n_comparators"]),
        "SMD": "",
        "Users, weighted": "",
        "Comparators, weighted": "",
        "SMD, weighted": "",
    }
    covariates = sorted(
        (
            row
            for row in trial.details["covariate_balance"]
            if row["is_key"] or row["smd_after"] is not None
        ),
        key=lambda row: (not row["is_key"], 0 if row["is_key"] else -(row["mean_users"] or 0)),
    )
    return [sizes, *map(characteristic, covariates)]


def characteristic(row: Row) -> dict[str, str]:
    has_counts = row["n_with_users"] is not None or row["n_with_comparators"] is not None
    has_means = row["mean_users"] is not None or row["mean_comparators"] is not None

    name = row["covariate"]
    is_logged = not has_counts and name.endswith(LOGGED)
    if is_logged:
        name = f"{name.removesuffix(LOGGED)}, geometric mean"
    elif has_means and not has_counts:
        name = f"{name}, mean"

    def cell(mean: float | None, n: int | None = None) -> str:
        if mean is None:
            return formats.WITHHELD
        if not has_counts:
            mean = math.expm1(mean) if is_logged else mean
            decimals = 4 if 0 < mean < 0.05 else 2 if abs(mean) < 10 else 1
            # Three digits of a logarithm cannot give a large mean's decimals.
            decimals = 0 if is_logged and mean >= 100 else decimals
            return formats.number(mean, decimals).replace(",", "")
        share = formats.number(100 * mean, 1)
        return f"{share}%" if n is None else f"{n:,} ({share}%)"

    return {
        "Characteristic": name,
        "Users": cell(row["mean_users"], row["n_with_users"]),
        "Comparators": cell(row["mean_comparators"], row["n_with_comparators"]),
        "SMD": _absolute(row["smd_before"]),
        "Users, weighted": cell(row["weighted_mean_users"]),
        "Comparators, weighted": cell(row["weighted_mean_comparators"]),
        "SMD, weighted": _absolute(row["smd_after"]),
    }


def _absolute(smd: float | None) -> str:
    return formats.WITHHELD if smd is None else formats.number(abs(smd), 3)


def identity(trial: Trial) -> dict[str, str]:
    return {
        "Drug": trial.name,
        "Level": trial["level"],
        "Outcome": trial["outcome"],
        "Comparator": trial["comparator"],
        "Propensity model": trial["propensity_model"],
    }


def setting(screen: Screen) -> dict[str, Any]:
    return {
        "Follow-up (days)": screen.study["design"]["follow_up_days"],
        "Protocol": screen.study["design"]["protocol"],
        "Simulated": "yes" if screen.is_simulated else "no",
    }


def _effect(row: Row) -> dict[str, Any]:
    return {
        "Users": row["n_users"],
        "Events in users": row["events_users"],
        "Comparators": row["n_comparators"],
        "Events in comparators": row["events_comparators"],
        "Risk in users (%)": formats.per_100(row["risk_users"]),
        "Risk in comparators (%)": formats.per_100(row["risk_comparators"]),
        "Risk difference per 100 (95% CI)": formats.difference(row),
    }


def _results(trial: Trial) -> dict[str, Any]:
    return {
        "Analysis": "primary" if trial["is_primary"] else "secondary",
        f"Risk difference per 100 ({formats.HEADLINE_INTERVAL})": formats.difference(
            trial.headline
        ),
        **_effect(trial.estimate),
        "Risk ratio (95% CI)": formats.ratio(trial.estimate, "risk_ratio", "rr_"),
        "Hazard ratio (95% CI)": formats.ratio(trial.estimate, "hazard_ratio", "hr_"),
        "Calibrated risk ratio (95% CI)": formats.ratio(
            trial.estimate, "calibrated_risk_ratio", "calibrated_"
        ),
        "Shrunk risk ratio": formats.number(trial["shrunk_risk_ratio"]),
        "p": formats.probability(trial["p_value"]),
        "q": formats.probability(trial["q_value"]),
        "E-value": formats.number(trial["e_value"]),
        "Status": trial["status"],
        "Challenge": trial["challenge"],
        "Verdict": trial.verdict.value,
        "How far to believe it": trial.belief,
    }


def _held_out(screen: Screen, trial: Trial) -> dict[str, str | None]:
    if not screen.confirmations:
        return {}
    row = screen.confirmations.get(trial)
    return {
        "In the people held out": holdout.result(row) if row else None,
        "Held-out risk difference per 100 (95% CI)": holdout.effect(row) if row else None,
    }


def as_csv(rows: list[dict[str, Any]], only_column_if_empty: str) -> str:
    frame = pl.DataFrame(rows or {only_column_if_empty: []}, infer_schema_length=None)
    return BYTE_ORDER_MARK + spreadsheet_safe(frame).write_csv()
