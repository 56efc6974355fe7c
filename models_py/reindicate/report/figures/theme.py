"""What all figures share. The colours stay distinct for colour-blind readers."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

from reindicate.pages import plotly_text
from reindicate.report.formats import shortened
from reindicate.report.verdict import Verdict

Figure = dict[str, Any]
Trace = dict[str, Any]

INK, GREY, FAINT = "#1c2733", "#76828f", "#e8ecf0"
BLUE, ORANGE, GREEN, RED, AMBER = "#1668a8", "#d9730d", "#0b7a5b", "#b5372f", "#a87900"
SERIES = [BLUE, ORANGE, GREEN, "#8e5ba6", "#56b4e9", RED, "#e2c044", "#cc79a7", "#6b4f3a", INK]
ARM_COLOURS = {"users": BLUE, "comparators": ORANGE}
VERDICT_COLOURS = dict.fromkeys(Verdict, GREY) | {
    Verdict.CANDIDATE: GREEN,
    Verdict.DOUBTFUL: AMBER,
    Verdict.HARM: RED,
}
ROW_HEIGHT = 22
MAX_RATIO_TICKS = 6
# From the finest to the coarsest.
_RATIO_TICKS = [
    [0.8, 0.85, 0.9, 0.95, 1, 1.05, 1.1, 1.15, 1.2, 1.25],
    [0.5, 0.6, 0.7, 0.8, 0.9, 1, 1.1, 1.25, 1.5, 1.75, 2],
    [0.25, 0.35, 0.5, 0.7, 1, 1.5, 2, 3, 4],
    [0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 20],
    [10**power for power in range(-6, 7)],
]

_AXIS = {
    "automargin": True,
    "fixedrange": True,
    "gridcolor": FAINT,
    "zeroline": False,
    "title": {"standoff": 8, "font": {"size": 12}},
}
TEMPLATE = {
    "layout": {
        "font": {"family": "Helvetica, Arial, sans-serif", "size": 12, "color": INK},
        "colorway": SERIES,
        "margin": {"l": 12, "r": 12, "t": 30, "b": 44},
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
        "hovermode": "closest",
        "hoverlabel": {"bgcolor": "white", "font": {"color": INK}, "align": "left"},
        "dragmode": False,
        "xaxis": _AXIS,
        "yaxis": _AXIS,
    }
}


def chart(data: list[Trace], height: int = 300, min_width: int = 280, **layout: Any) -> Figure:
    """Below `min_width` the figure scrolls sideways rather than being squeezed."""
    return {"data": data, "layout": {"height": height, "meta": {"min_width": min_width}, **layout}}


def axis(title: str, **settings: Any) -> dict[str, Any]:
    return {"title": {"text": plotly_text(title)}, **settings}


def ratio_axis(title: str, ratios: Iterable[float | None]) -> dict[str, Any]:
    """A log scale that holds these ratios and 1, with round ticks along its whole length."""
    shown = [1 / 1.02, 1.02, *filter(None, ratios)]
    margin = (max(shown) / min(shown)) ** 0.06
    low, high = min(shown) / margin, max(shown) * margin
    for scale in _RATIO_TICKS:
        ticks = [tick for tick in scale if low <= tick <= high]
        if scale[0] <= low and high <= scale[-1] and len(ticks) <= MAX_RATIO_TICKS:
            break
    return axis(title, type="log", range=scaled(map(math.log10, (low, high))), tickvals=ticks)


def named_rows(names: Sequence[str], width: int = 40, **settings: Any) -> dict[str, Any]:
    """Rows from the top down. They are numbered, since names may repeat or look like dates."""
    return {
        "tickvals": list(range(len(names))),
        "ticktext": [plotly_text(shortened(name, width)) for name in names],
        "range": [len(names) - 0.4, -0.6],
        "ticklabelstandoff": 6,
        "showgrid": False,
        **settings,
    }


def rows_height(n_rows: int, row_height: int = ROW_HEIGHT) -> int:
    return 80 + n_rows * row_height


def rule(axis_name: str, value: float, colour: str = GREY, dash: str = "solid") -> dict[str, Any]:
    """A line across the whole plot, at a value of the x or the y axis."""
    other = "y" if axis_name == "x" else "x"
    return {
        "type": "line",
        f"{axis_name}0": value,
        f"{axis_name}1": value,
        f"{other}ref": "paper",
        f"{other}0": 0,
        f"{other}1": 1,
        "line": {"color": colour, "width": 1, "dash": dash},
    }


def scaled(values: Iterable[float | None], factor: float = 1) -> list[float | None]:
    return [None if value is None else round(value * factor, 4) for value in values]


def hover(*lines: Iterable[str]) -> Trace:
    """One label a point, from one sequence per line of the label."""
    labels = ["<br>".join(map(plotly_text, parts)) for parts in zip(*lines, strict=True)]
    return {"hovertext": labels, "hoverinfo": "text"}
