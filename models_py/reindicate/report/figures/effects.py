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
    for colour in dict.fromkeys(row.colour for _, row, _ in drawn):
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
        xaxis=axis(f"{DIFFERENCE_TITLE} ({interval})"),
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
        annotations=_volcano_labels(trials, line_height=top * 12 / (height - 80)),
    )


def _p_value(trial: Trial) -> float | None:
    """The one that decides q."""
    return trial["calibrated_p_value" if trial["is_calibrated"] else "p_value"]


def _surprise(trial: Trial) -> float:
    return -math.log10(max(_p_value(trial) or 0, SMALLEST_P))


def _volcano_labels(trials: Sequence[Trial], line_height: float) -> list[Trace]:
    """Name the strongest findings, skipping any whose label would cover another."""
    findings = [trial for trial in trials if trial.verdict is not Verdict.NO_CLEAR_EFFECT]
    labels: list[Trace] = []
    for trial in sorted(findings, key=_surprise, reverse=True)[:MAX_VOLCANO_LABELS]:
        x, y = trial.headline["risk_difference"] * 100, _surprise(trial)
        near = [each for each in labels if abs(each["y"] - y) < line_height and each["x"] * x > 0]
        if len(near) > 1:
            continue
        # A label points to the middle, or else away from the one label that it would cover.
        points_right = x > near[0]["x"] if near else x < 0
        if near and (near[0]["xshift"] > 0) == points_right:
            continue
        labels.append(
            {
                "x": x,
                "y": y,
                "text": plotly_text(formats.shortened(trial.name, 20)),
                "showarrow": False,
                "xanchor": "left" if points_right else "right",
                "xshift": 6 if points_right else -6,
                "font": {"size": 11},
            }
        )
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
