"""Who is in the study: the attrition diagram and the cohort's characteristics."""

import textwrap
from collections.abc import Sequence

from reindicate.pages import plotly_text
from reindicate.report import formats
from reindicate.report.figures import theme
from reindicate.report.figures.theme import Figure, Trace, axis, chart
from reindicate.report.formats import Row

STEP_HEIGHT = 84
BOX_RIGHT, LOSS_LEFT = 0.62, 0.68


def attrition(steps: Sequence[Row]) -> Figure | None:
    """A flow of boxes. Rules that lost nothing are left to the table."""
    steps = [
        step for n, step in enumerate(steps) if n in (0, len(steps) - 1) or step["n_lost"] != 0
    ]
    if not steps:
        return None
    shapes: list[Trace] = []
    annotations: list[Trace] = []
    middle = BOX_RIGHT / 2
    for y, step in enumerate(steps):
        rule = "<br>".join(map(plotly_text, textwrap.wrap(step["rule"], 36)))
        remaining = f"<b>{_amount(step['n_remaining'])}</b>"
        shapes.append(_box(0.005, BOX_RIGHT, y, 0.33, "#eef4fa", theme.BLUE))
        annotations.append({"x": middle, "y": y, "text": f"{rule}<br>{remaining}"})
        if y > 0:
            shapes.append(_line(middle, middle, y - 0.67, y - 0.33))
        if y == 0 or step["n_lost"] == 0:
            continue
        fork = y - 0.5
        shapes += [
            _line(middle, LOSS_LEFT, fork, fork),
            _box(LOSS_LEFT, 0.995, fork, 0.2, "white", theme.GREY),
        ]
        lost = f"Left out: {formats.count(step['n_lost'])}"
        annotations.append({"x": (LOSS_LEFT + 1) / 2, "y": fork, "text": lost})
    top, bottom = -0.36, len(steps) - 0.64
    return chart(
        [],
        round(STEP_HEIGHT * (bottom - top)) + 8,
        min_width=350,
        margin=dict.fromkeys("lrtb", 4),
        xaxis={"visible": False, "range": [0, 1]},
        yaxis={"visible": False, "range": [bottom, top]},
        shapes=shapes,
        annotations=[annotation | {"showarrow": False} for annotation in annotations],
    )


def _amount(n: int | None) -> str:
    return "n withheld" if n is None else f"n = {n:,}"


def _box(left: float, right: float, y: float, reach: float, fill: str, edge: str) -> Trace:
    outline = {"type": "rect", "fillcolor": fill, "layer": "below"}
    return _line(left, right, y - reach, y + reach, edge) | outline


def _line(x0: float, x1: float, y0: float, y1: float, colour: str = theme.GREY) -> Trace:
    line = {"color": colour, "width": 1}
    return {"type": "line", "x0": x0, "x1": x1, "y0": y0, "y1": y1, "line": line}


def histogram(bins: Sequence[Row], title: str, is_cumulative: bool = False) -> Figure | None:
    """One series of bars per `series`. A withheld bin counts as empty."""
    data: list[Trace] = []
    for series in dict.fromkeys(row["series"] for row in bins):
        own = [row for row in bins if row["series"] == series and row["n_people"] is not None]
        if not own:
            continue
        counts = [row["n_people"] for row in own]
        if is_cumulative:
            totals = [sum(counts[:n]) for n in range(len(counts) + 1)]
            edges = [own[0]["bin_lower"], *(row["bin_upper"] for row in own)]
            data.append({"mode": "lines", "name": plotly_text(series), "x": edges, "y": totals})
        else:
            middles = [(row["bin_lower"] + row["bin_upper"]) / 2 for row in own]
            name = formats.sentence_case(formats.label(series))
            data.append({"type": "bar", "name": plotly_text(name), "x": middles, "y": counts})
    if not data:
        return None
    return chart(data, 280, xaxis=axis(title), yaxis=axis("People", rangemode="tozero"))
