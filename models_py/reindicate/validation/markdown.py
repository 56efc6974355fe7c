"""A validation summary as Markdown tables."""

from typing import Any

import polars as pl

LABELS = {
    "scenario": "Scenario",
    "level": "Level",
    "protocol": "Protocol",
    "propensity_model": "Model",
    "n_data_sets": "Data sets",
    "n_trials": "Trials",
}
SHARE = "{:.1%}"
ESTIMATES = {
    "bias": ("Bias", "{:+.4f}"),
    "rmse": ("RMSE", "{:.4f}"),
    "se_over_spread": ("SE / spread", "{:.2f}"),
    "coverage": ("Coverage", SHARE),
    "calibrated_coverage": ("Calibrated coverage", SHARE),
    "late_coverage": ("Late coverage", SHARE),
    "ok": ("ok", SHARE),
}
VERDICTS = {
    "false_discovery_rate": ("FDR", SHARE),
    "unplanted_discovery_rate": ("FDR, unplanted", SHARE),
    "false_candidates": ("Unplanted candidates", "{}"),
    "false_harm_rate": ("FDR of harms", SHARE),
    "false_harms": ("Unplanted harms", "{}"),
    "false_findings": ("False findings", SHARE),
    "power": ("Power", SHARE),
    "found": ("Found", SHARE),
    "found_effects": ("Found effects", "{}"),
}
LEGEND = """\
Simulated data. In brackets: 95% Monte Carlo intervals, clustered by data set.
Bias, RMSE, SE / spread and coverage are of the risk difference, over all trials with an estimate.
Calibrated coverage is of the risk ratio, and late coverage of the late window's hazard ratio.
FDR: the mean share of a screen's candidates that are no better than their actual comparators.
FDR, unplanted: the same for candidates with no planted benefit, even if their comparators harm.
FDR of harms: the same for harms with no planted harm.
False findings: the share of trials that wrongly report a benefit or a harm, even a doubtful one.
Power: the share of planted effects whose verdict is the right one of candidate and harm.
Found: the same among those that have 80% power at the uncalibrated standard error."""


def markdown_tables(summary: pl.DataFrame) -> str:
    return "\n\n".join(_table(summary, figures) for figures in (ESTIMATES, VERDICTS))


def _table(summary: pl.DataFrame, figures: dict[str, tuple[str, str]]) -> str:
    header = [*LABELS.values(), *(title for title, _ in figures.values())]
    rows = [
        [str(row[name]) for name in LABELS]
        + [_cell(row[name], template) for name, (_, template) in figures.items()]
        for row in summary.iter_rows(named=True)
    ]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in [header, ["---"] * len(header), *rows])


def _cell(figure: dict[str, Any] | str, template: str) -> str:
    if isinstance(figure, str):
        return figure
    value, lower, upper = (figure[part] for part in ("value", "lower", "upper"))
    if value is None:
        return ""
    if lower is None:
        return template.format(value)
    return f"{template} ({template} to {template})".format(value, lower, upper)
