"""Figures that set estimates beside one another."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from reindicate.pages import plotly_text
from reindicate.report import formats
from reindicate.report.figures import theme
from reindicate.report.figures.theme import Figure, Trace, axis, chart, hover, rule, scaled
from reindicate.report.formats import INTERVAL, Row
from reindicate.report.screen import Trial
from reindicate.report.verdict import Verdict

DIFFERENCE_TITLE = "Risk difference per 100 people"
SMALLEST_P = 1e-30
MAX_VOLCANO_LABELS = 20
# In pixels. Labels are placed for a phone's narrow plot, and so fit any wider one.
VOLCANO_WIDTH, LETTER_WIDTH, LINE_HEIGHT, POINT_SIZE = 300, 5.6, 12, 9


@dataclass(frozen=True)
class ForestRow:
    name: str
    estimate: Row
    colour: str = theme.INK
    anchor: str = ""
    verdict: str = ""

    @classmethod
    def of(cls, trial: Trial, name: str | None = None) -> "ForestRow":
        colour = theme.VERDICT_COLOURS[trial.verdict]
        return cls(name or trial.name, trial.headline, colour, trial.anchor, trial.verdict.value)

    @property
    def is_drawn(self) -> bool:
        estimate = self.estimate
        return estimate["status"] == "ok" and all(estimate[key] is not None for key in INTERVAL)

    @property
    def text(self) -> str:
        if self.is_drawn:
            return formats.difference(self.estimate)
        status = self.estimate["status"]
        return formats.WITHHELD if status == "ok" else formats.label(status)


def forest(rows: Sequence[ForestRow], interval: str = formats.HEADLINE_INTERVAL) -> Figure | None:
    """An estimate that failed a diagnostic shows its status and no point."""
    drawn = [(y, row, row.estimate) for y, row in enumerate(rows) if row.is_drawn]
    if not drawn:
        return None
    data: list[Trace] = []
    colours = {row.colour for _, row, _ in drawn}
    for colour in dict.fromkeys([*theme.VERDICT_COLOURS.values(), theme.INK]):
        if colour not in colours:
            continue
        ys, own, estimates = zip(*(each for each in drawn if each[1].colour == colour), strict=True)
        data.append(
            {
                "mode": "markers",
                "name": own[0].verdict,
                "showlegend": bool(own[0].verdict),
                "x": scaled((e["risk_difference"] for e in estimates), 100),
                "y": list(ys),
                "error_x": {
                    "array": scaled((e["ci_upper"] - e["risk_difference"] for e in estimates), 100),
                    "arrayminus": scaled(
                        (e["risk_difference"] - e["ci_lower"] for e in estimates), 100
                    ),
                    "width": 0,
                    "thickness": 1.6,
                    "color": colour,
                },
                "marker": {"color": colour, "symbol": "square", "size": 8},
                "customdata": [row.anchor for row in own],
                **hover((row.name for row in own), (row.text for row in own)),
            }
        )
    # Plotly shows a second axis only if a trace uses it.
    data.append(
        {"x": [0], "y": [0], "yaxis": "y2", "opacity": 0, "hoverinfo": "skip", "showlegend": False}
    )
    return chart(
        data,
        84 + len(rows) * (theme.ROW_HEIGHT if len(rows) <= 20 else 17),
        min_width=480,
        showlegend=True,
        # Plotly wraps a legend at the plot's width, unless it starts left of the plot.
        legend={"x": -0.001, "xanchor": "left"},
        xaxis=axis(f"Risk difference per 100 ({interval})"),
        yaxis=theme.named_rows([row.name for row in rows], 34),
        yaxis2=theme.named_rows([row.text for row in rows], side="right", overlaying="y"),
        shapes=[rule("x", 0, theme.INK)],
    )


def volcano(trials: Sequence[Trial], height: int) -> Figure | None:
    trials = [trial for trial in trials if trial.is_sound and _p_value(trial) is not None]
    if not trials:
        return None
    data = []
    for verdict in Verdict:
        if own := [trial for trial in trials if trial.verdict is verdict]:
            data.append(
                {
                    "mode": "markers",
                    "name": verdict.value,
                    "x": scaled((trial.headline["risk_difference"] for trial in own), 100),
                    "y": scaled(map(_surprise, own)),
                    "marker": {"color": theme.VERDICT_COLOURS[verdict], "size": 9, "opacity": 0.8},
                    "customdata": [trial.anchor for trial in own],
                    **hover(
                        (trial.name for trial in own),
                        (formats.difference(trial.headline) for trial in own),
                        (f"q {formats.probability(trial['q_value'])}" for trial in own),
                    ),
                }
            )
    reach = 130 * max(abs(trial.headline["risk_difference"]) for trial in trials) or 1
    top = 1.1 * max(3, *map(_surprise, trials))
    return chart(
        data,
        height,
        showlegend=True,
        xaxis=axis(DIFFERENCE_TITLE, range=[-reach, reach]),
        yaxis=axis("Strength of evidence, \N{MINUS SIGN}log₁₀ p", range=[-0.04 * top, top]),
        shapes=[rule("x", 0, theme.INK)],
        annotations=_volcano_labels(trials, VOLCANO_WIDTH / (2 * reach), (height - 90) / top),
    )


def _p_value(trial: Trial) -> float | None:
    """The one that decides q."""
    return trial["calibrated_p_value" if trial["is_calibrated"] else "p_value"]


def _surprise(trial: Trial) -> float:
    return -math.log10(max(_p_value(trial) or 0, SMALLEST_P))


def _volcano_labels(trials: Sequence[Trial], x_scale: float, y_scale: float) -> list[Trace]:
    """Name the strongest findings, each where it covers no point or label. Scales give pixels."""
    points = {t: (t.headline["risk_difference"] * 100, _surprise(t)) for t in trials}
    # Each box is its centre, width and height.
    taken: list[tuple[float, ...]] = [
        (x * x_scale, y * y_scale, POINT_SIZE, POINT_SIZE) for x, y in points.values()
    ]
    findings = [trial for trial in trials if trial.verdict is not Verdict.NO_CLEAR_EFFECT]
    labels: list[Trace] = []
    for trial in sorted(findings, key=_surprise, reverse=True)[:MAX_VOLCANO_LABELS]:
        (x, y), name = points[trial], formats.shortened(trial.name, 20)
        width = LETTER_WIDTH * len(name)
        inwards = math.copysign((width + LINE_HEIGHT) / 2, -x)
        for right, up in [(inwards, 0), (-inwards, 0), (0, LINE_HEIGHT), (0, -LINE_HEIGHT)]:
            middle, level = x * x_scale + right, y * y_scale + up
            is_clear = abs(middle) + width / 2 <= VOLCANO_WIDTH / 2 and all(
                2 * abs(middle - a) >= width + w or 2 * abs(level - b) >= LINE_HEIGHT + h
                for a, b, w, h in taken
            )
            if is_clear:
                taken.append((middle, level, width, LINE_HEIGHT))
                labels.append(
                    {
                        "x": x,
                        "y": y,
                        "text": plotly_text(name),
                        "showarrow": False,
                        "xanchor": "center" if up else "left" if right > 0 else "right",
                        "xshift": 0 if up else math.copysign(8, right),
                        "yshift": up,
                        "font": {"size": 11},
                    }
                )
                break
    return labels


def redraws(trials: Sequence[Trial]) -> Figure | None:
    """The paper's Fig. 3: each trial's estimate over the redraws of its comparators."""
    trials = [trial for trial in trials if trial.details["redraw_estimates"]]
    if not trials:
        return None
    data = [
        {
            "type": "box",
            "orientation": "h",
            "x": scaled((row["risk_difference"] for row in trial.details["redraw_estimates"]), 100),
            "y0": y,
            "marker": {"color": theme.VERDICT_COLOURS[trial.verdict], "size": 4},
            "line": {"width": 1.4},
            "hoverinfo": "x",
        }
        for y, trial in enumerate(trials)
    ]
    return chart(
        data,
        theme.rows_height(len(trials), 28),
        min_width=400,
        showlegend=False,
        xaxis=axis(DIFFERENCE_TITLE),
        yaxis=theme.named_rows([trial.name for trial in trials]),
        shapes=[rule("x", 0, theme.INK)],
    )
