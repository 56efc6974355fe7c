"""The figures of one trial. Each is None when its values are absent or all withheld."""

import math
from collections.abc import Sequence

from reindicate.report import formats
from reindicate.report.figures import theme
from reindicate.report.figures.theme import Figure, Trace, axis, chart, hover, rule, scaled
from reindicate.report.formats import Row

SMD_THRESHOLD = 0.1
N_WORST_BEFORE, N_WORST_AFTER = 14, 8
UNLISTED_WORST = "Largest of the covariates not listed"
_SMD_PRECISION = 0.0005
Z_95 = 1.959964

_ROC_CURVES = {
    "propensity": ("Before weighting", "auc", theme.ORANGE, "solid"),
    "expected": ("Expected", "expected_auc", theme.GREEN, "dot"),
    "weighted": ("After weighting", "weighted_auc", theme.BLUE, "solid"),
}


def _where(rows: Sequence[Row], column: str, value: str, needing: str) -> list[Row]:
    return [row for row in rows if row[column] == value and row[needing] is not None]


def risk_curves(rows: Sequence[Row]) -> Figure | None:
    data: list[Trace] = []
    for arm, colour in theme.ARM_COLOURS.items():
        points = _where(rows, "arm", arm, "risk")
        if not any(point["day"] > 0 for point in points):
            continue
        band = [point for point in points if None not in (point["ci_lower"], point["ci_upper"])]
        outline = [(p["day"], p["ci_upper"]) for p in band]
        outline += [(p["day"], p["ci_lower"]) for p in reversed(band)]
        data += [
            {
                "mode": "none",
                "x": [day for day, _ in outline],
                "y": scaled((risk for _, risk in outline), 100),
                "fill": "toself",
                "fillcolor": colour,
                "opacity": 0.15,
                "hoverinfo": "skip",
                "showlegend": False,
            },
            {
                "mode": "lines+markers",
                "name": arm.capitalize(),
                "x": [point["day"] for point in points],
                "y": scaled((point["risk"] for point in points), 100),
                "line": {"color": colour},
                "marker": {"size": 4},
                "hovertemplate": "Day %{x}: %{y:.2f}%",
            },
        ]
    if not data:
        return None
    days = sorted({row["day"] for row in rows})
    ticks = days[:: math.ceil(len(days) / 7)]
    at_risk = {(row["arm"], row["day"]): row["n_at_risk"] for row in rows}
    for y, (arm, colour) in enumerate(theme.ARM_COLOURS.items()):
        counts = [at_risk.get((arm, day)) for day in ticks]
        data.append(
            {
                "mode": "text",
                "x": ticks,
                "y": [y] * len(ticks),
                "yaxis": "y2",
                "text": [formats.whole(n) for n in counts],
                "textfont": {"color": colour, "size": 11},
                "cliponaxis": False,
                "hoverinfo": "skip",
                "showlegend": False,
            }
        )
    return chart(
        data,
        380,
        min_width=340,
        xaxis=axis(
            "Days since starting the drug",
            tickvals=ticks,
            range=[-0.08 * days[-1], 1.06 * days[-1]],
        ),
        yaxis=axis("Risk (%)", rangemode="tozero", domain=[0.29, 1]),
        yaxis2=theme.named_rows(["At risk", ""], domain=[0, 0.12], anchor="free"),
        margin={"b": 6},
    )


def worst_balanced(rows: Sequence[Row]) -> list[Row]:
    """Key covariates, and those that differ most before or after weighting."""
    known = [row for row in rows if None not in (row["smd_before"], row["smd_after"])]
    worst_after = sorted(known, key=lambda row: -abs(row["smd_after"]))[:N_WORST_AFTER]
    known.sort(key=lambda row: -abs(row["smd_before"]))
    return [
        row
        for place, row in enumerate(known)
        if place < N_WORST_BEFORE or row["is_key"] or any(row is worst for worst in worst_after)
    ]


def balance(rows: Sequence[Row], largest_after: float | None = None) -> Figure | None:
    """`largest_after` is of all covariates. It gets a row if its own is too rare to publish."""
    rows = [row for row in rows if None not in (row["smd_before"], row["smd_after"])]
    if not rows:
        return None
    if (largest_after or 0) > max(abs(row["smd_after"]) for row in rows) + _SMD_PRECISION:
        rows.append({"covariate": UNLISTED_WORST, "smd_before": None, "smd_after": largest_after})
    names = [row["covariate"] for row in rows]
    data = [
        {
            "mode": "markers",
            "name": f"{when.capitalize()} weighting",
            "x": scaled(smd and abs(smd) for smd in (row[f"smd_{when}"] for row in rows)),
            "y": list(range(len(rows))),
            "marker": {"color": colour, "symbol": symbol, "size": 8},
            "cliponaxis": False,
            **hover(names, (formats.number(row[f"smd_{when}"], 3) for row in rows)),
        }
        for when, colour, symbol in [
            ("before", theme.ORANGE, "triangle-up"),
            ("after", theme.BLUE, "circle"),
        ]
    ]
    return chart(
        data,
        theme.rows_height(len(rows), 17),
        min_width=460,
        xaxis=axis("Absolute standardised mean difference", rangemode="tozero"),
        yaxis=theme.named_rows(names, 42, showgrid=True, tickfont={"size": 11}),
        shapes=[rule("x", SMD_THRESHOLD, theme.RED, "dash")],
    )


def overlap(rows: Sequence[Row]) -> Figure | None:
    data: list[Trace] = []
    for arm, colour in theme.ARM_COLOURS.items():
        bins = [row for row in rows if row["arm"] == arm]
        if any(row["share"] is not None for row in bins):
            middles = scaled((row["bin_lower"] + row["bin_upper"]) / 2 for row in bins)
            data += [
                {
                    "type": "bar",
                    "name": arm.capitalize(),
                    "x": middles,
                    "y": scaled((row["share"] for row in bins), 100),
                    "width": round(bins[0]["bin_upper"] - bins[0]["bin_lower"], 4),
                    "marker": {"color": colour, "opacity": 0.45},
                    "hovertemplate": "%{y:.1f}%",
                },
                {
                    "mode": "lines+markers",
                    "name": f"{arm.capitalize()}, weighted",
                    "x": middles,
                    "y": scaled((row["weighted_share"] for row in bins), 100),
                    "line": {"color": colour, "width": 1.5, "dash": "dot"},
                    "marker": {"size": 4},
                    "hovertemplate": "%{y:.1f}%",
                    "showlegend": False,
                },
            ]
    if not data:
        return None
    return chart(
        data,
        260,
        barmode="overlay",
        xaxis=axis("Preference score", range=[0, 1]),
        yaxis=axis("Share of the arm (%)", rangemode="tozero"),
    )


def roc(rows: Sequence[Row], diagnostics: Row) -> Figure | None:
    data: list[Trace] = [
        {
            "mode": "lines",
            "name": f"{name}, AUC {formats.number(diagnostics[auc])}",
            "x": scaled(point["false_positive_rate"] for point in points),
            "y": scaled(point["true_positive_rate"] for point in points),
            "line": {"color": colour, "dash": dash},
            "hoverinfo": "name",
        }
        for curve, (name, auc, colour, dash) in _ROC_CURVES.items()
        if (points := _where(rows, "curve", curve, "true_positive_rate"))
    ]
    if not data:
        return None
    diagonal = {"x0": 0, "y0": 0, "x1": 1, "y1": 1, "line": {"color": theme.GREY, "width": 1}}
    return chart(
        data,
        260,
        margin={"t": 6},
        showlegend=True,
        legend={"orientation": "v", "x": 1, "xanchor": "right", "y": 0.02},
        xaxis=axis("False positive rate", range=[0, 1]),
        yaxis=axis("True positive rate", range=[0, 1.01]),
        shapes=[{"type": "line", "layer": "below", **diagonal}],
    )


def shown_controls(rows: Sequence[Row]) -> list[Row]:
    return [
        row
        for row in rows
        if row["is_estimable"] and None not in (row["log_risk_ratio"], row["standard_error"])
    ]


def negative_controls(rows: Sequence[Row], estimate: Row) -> Figure | None:
    """Controls outside the dashed funnel differ from no effect at p < 0.05."""
    if not rows:
        return None
    ratios = [math.exp(row["log_risk_ratio"]) for row in rows]
    errors = [row["standard_error"] for row in rows]
    data: list[Trace] = [
        {
            "mode": "markers",
            "name": "Negative controls",
            "x": scaled(ratios),
            "y": scaled(errors),
            "marker": {"color": theme.BLUE, "size": 8, "opacity": 0.7},
            **hover((row["negative_control"] for row in rows), map(formats.number, ratios)),
        }
    ]
    lower, upper = estimate["rr_ci_lower"], estimate["rr_ci_upper"]
    if estimate["status"] == "ok" and lower and upper:
        errors.append(math.log(upper / lower) / (2 * Z_95))
        data.append(
            {
                "mode": "markers",
                "name": "The outcome",
                "x": scaled([estimate["risk_ratio"]]),
                "y": scaled(errors[-1:]),
                "marker": {"color": theme.ORANGE, "size": 13, "symbol": "diamond"},
                "hovertemplate": "%{x:.2f}",
            }
        )
    top = 1.1 * max(errors)
    edge = math.exp(min(Z_95 * top, 10))
    funnel = {
        "mode": "lines",
        "x": scaled([1 / edge, 1, edge]),
        "y": scaled([math.log(edge) / Z_95, 0, math.log(edge) / Z_95]),
        "line": {"color": theme.GREY, "width": 1, "dash": "dash"},
        "hoverinfo": "skip",
        "showlegend": False,
    }
    return chart(
        [funnel, *data],
        showlegend=True,
        xaxis=theme.ratio_axis(
            "Risk ratio", [1 / edge, edge, *(x for each in data for x in each["x"])]
        ),
        yaxis=axis("Standard error of the log ratio", rangemode="tozero"),
    )


def attention(rows: Sequence[Row]) -> Figure | None:
    """One row of bars a label, in the given order, coloured by the network's stream."""
    if not rows:
        return None
    labels = list(dict.fromkeys(row["label"] for row in rows))
    data = []
    streams = sorted({row["stream"] for row in rows})
    shares_rows = len(labels) < len(rows)
    # Plotly would make a bar as thick as the gap between two of its own stream.
    thickness = 0.8 / len(streams) if shares_rows else 0.8
    for place, stream in enumerate(streams):
        own = _where(rows, "stream", stream, "attention_share")
        shares = [row["attention_share"] for row in own]
        data.append(
            {
                "type": "bar",
                "orientation": "h",
                "name": formats.sentence_case(formats.label(stream)),
                "x": scaled(shares, 100),
                "y": [labels.index(row["label"]) for row in own],
                "width": thickness,
                "offset": -0.4 + place * thickness * shares_rows,
                **hover((row["label"] for row in own), map(formats.percent, shares)),
            }
        )
    return chart(
        data,
        theme.rows_height(len(labels), 30 if shares_rows else 18),
        min_width=380,
        barmode="overlay",
        showlegend=True,
        xaxis=axis("Share of attention (%)"),
        yaxis=theme.named_rows(labels, 42, tickfont={"size": 11}),
    )
