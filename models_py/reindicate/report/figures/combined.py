"""One drug's risk ratio in each database, above the pooled ones."""

from collections.abc import Sequence

from reindicate.report import formats
from reindicate.report.figures import theme
from reindicate.report.figures.theme import Figure, chart, hover, rule
from reindicate.report.formats import Row
from reindicate.report.verdict import Verdict


def pooled_forest(pooled: Row, databases: Sequence[Row]) -> Figure | None:
    """A database whose estimate is not pooled shows why, and no point."""
    colour = theme.VERDICT_COLOURS[Verdict.of(pooled)]
    lines = [(own["database"], own, "risk_ratio", "rr_") for own in databases]
    if pooled["risk_ratio"] is not None:
        lines.append(("Common effect", pooled, "common_risk_ratio", "common_"))
        lines.append(("Random effects", pooled, "risk_ratio", "rr_"))
    data, texts, ends = [], [], []
    for y, (name, row, column, prefix) in enumerate(lines):
        if not row.get("is_pooled", True):
            is_ok = row["status"] == "ok"
            texts.append("no published ratio" if is_ok else formats.label(row["status"]))
            continue
        texts.append(formats.ratio(row, column, prefix))
        ratio, ink = row[column], colour if row is pooled else theme.INK
        ends += [row[f"{prefix}ci_lower"], row[f"{prefix}ci_upper"]]
        data.append(
            {
                "mode": "markers",
                "x": [ratio],
                "y": [y],
                "error_x": {
                    "array": [row[f"{prefix}ci_upper"] - ratio],
                    "arrayminus": [ratio - row[f"{prefix}ci_lower"]],
                    "width": 0,
                    "color": ink,
                },
                "marker": {
                    "color": ink,
                    "size": 9,
                    "symbol": "diamond" if row is pooled else "square",
                },
                **hover([name], texts[-1:]),
            }
        )
    if not data:
        return None
    # Plotly shows a second axis only if a trace uses it.
    data.append({"x": [1], "y": [0], "yaxis": "y2", "opacity": 0, "hoverinfo": "skip"})
    return chart(
        data,
        theme.rows_height(len(lines)),
        showlegend=False,
        margin={"t": 6},
        xaxis=theme.ratio_axis("Risk ratio (95% CI)", ends),
        yaxis=theme.named_rows([name for name, *_ in lines], 24),
        yaxis2=theme.named_rows(texts, side="right", overlaying="y"),
        shapes=[rule("x", 1, theme.INK)],
    )
