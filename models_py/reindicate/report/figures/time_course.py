"""A trial's hazard ratio in each period of follow-up."""

from collections.abc import Sequence

from reindicate.report import formats
from reindicate.report.figures import theme
from reindicate.report.figures.theme import Figure, axis, chart, hover, rule, scaled
from reindicate.report.formats import Row


def effect_over_time(periods: Sequence[Row]) -> Figure | None:
    """Each point has its interval, and a bar across the days of its period."""
    rows = [
        row for row in periods if row["hazard_ratio"] and row["hr_ci_lower"] and row["hr_ci_upper"]
    ]
    if not rows:
        return None
    line = {"width": 0, "thickness": 1.6, "color": theme.BLUE}
    trace = {
        "mode": "markers",
        "x": [(row["first_day"] + row["last_day"]) / 2 for row in rows],
        "y": scaled(row["hazard_ratio"] for row in rows),
        "error_x": line
        | {
            "array": [(row["last_day"] - row["first_day"]) / 2 for row in rows],
            "color": theme.GREY,
        },
        "error_y": line
        | {
            "array": scaled(row["hr_ci_upper"] - row["hazard_ratio"] for row in rows),
            "arrayminus": scaled(row["hazard_ratio"] - row["hr_ci_lower"] for row in rows),
        },
        "marker": {"color": theme.BLUE, "symbol": "square", "size": 8},
        **hover(
            (f"Days {row['first_day']:,} to {row['last_day']:,}" for row in rows),
            (formats.ratio(row, "hazard_ratio", "hr_") for row in rows),
        ),
    }
    return chart(
        [trace],
        240,
        showlegend=False,
        margin={"t": 6},
        xaxis=axis("Days since the start", range=[0, periods[-1]["last_day"]]),
        yaxis=theme.ratio_axis(
            "Hazard ratio (95% CI)",
            (row[end] for row in rows for end in ("hr_ci_lower", "hr_ci_upper")),
        ),
        shapes=[rule("y", 1, theme.INK)],
    )
