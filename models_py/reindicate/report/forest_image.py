"""A forest plot as an SVG image, for places where no browser can draw the report's."""

import math
from base64 import b64encode

import polars as pl

from reindicate.pages import printable
from reindicate.report import formats
from reindicate.report.figures import theme
from reindicate.report.rendering import render
from reindicate.report.verdict import Verdict

MAX_ROWS = 40
PLOT_LEFT, PLOT_WIDTH = 330, 330


def forest_image(estimates: pl.DataFrame) -> str:
    """A `data:` address, from published rows of `effect_estimates`."""
    return f"data:image/svg+xml;base64,{b64encode(forest_svg(estimates).encode()).decode()}"


def forest_svg(estimates: pl.DataFrame, title: str = "Risk at the end of follow-up") -> str:
    """The primary estimates that passed their diagnostics; of many, those with the smallest q."""
    sound = estimates.filter("is_primary", status="ok").drop_nulls(formats.INTERVAL)
    ranked = sound.sort(~pl.col("is_candidate"), "q_value", "p_value", "drug_id", nulls_last=True)
    rows = sorted(
        map(formats.headline, ranked.head(MAX_ROWS).to_dicts()),
        key=lambda row: (row["outcome"], row["risk_difference"]),
    )
    low = min([0, *(row["ci_lower"] for row in rows)])
    high = max([0, *(row["ci_upper"] for row in rows)])
    span = high - low or 0.01
    magnitude = 10 ** math.floor(math.log10(span / 5))
    step = next(magnitude * k for k in (1, 2, 5, 10) if span / (magnitude * k) <= 7)
    ticks = [k * step for k in range(math.ceil(low / step), math.floor(high / step) + 1)]
    has_outcomes = sound["outcome"].n_unique() > 1

    if rows:
        outcome = "" if has_outcomes else f"{formats.shortened(rows[0]['outcome'], 50)}, "
        title += f": {outcome}against {formats.label(rows[0]['comparator'])}"

    def name(row: formats.Row) -> str:
        drug = formats.shortened(row["drug_name"] or row["drug_id"], 26 if has_outcomes else 46)
        return f"{drug}: {formats.shortened(row['outcome'], 20)}" if has_outcomes else drug

    return render(
        "forest.svg",
        title=printable(title),
        rows=rows,
        n_trials=estimates["is_primary"].sum(),
        ticks=ticks,
        name=lambda row: printable(name(row)),
        colour_of=lambda row: theme.VERDICT_COLOURS[Verdict.of(row)],
        x=lambda value: round(PLOT_LEFT + PLOT_WIDTH * (value - low) / span, 1),
        left=PLOT_LEFT,
        right=PLOT_LEFT + PLOT_WIDTH,
        theme=theme,
        formats=formats,
    )
