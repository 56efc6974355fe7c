"""The drug map as one interactive, self-contained page."""

from importlib.resources import files
from typing import Any

import polars as pl
from markupsafe import Markup

from reindicate.pages import figure_page, plotly_text

FILE_NAME = "drug_map.html"
N_NEIGHBOURS = 5
ATC_GROUPS = {
    "A": ("Alimentary tract and metabolism", "#e69f00"),
    "B": ("Blood and blood-forming organs", "#8b0000"),
    "C": ("Cardiovascular system", "#e6194b"),
    "D": ("Dermatologicals", "#9a6324"),
    "G": ("Genito-urinary system and sex hormones", "#f032e6"),
    "H": ("Systemic hormones", "#b388ff"),
    "J": ("Systemic anti-infectives", "#3cb44b"),
    "L": ("Antineoplastic and immunomodulating", "#000075"),
    "M": ("Musculo-skeletal system", "#d4c400"),
    "N": ("Nervous system", "#4363d8"),
    "P": ("Antiparasitic products", "#808000"),
    "R": ("Respiratory system", "#00897b"),
    "S": ("Sensory organs", "#42d4f4"),
    "V": ("Various", "#444444"),
}
OTHER_COLOUR, NO_CODE_COLOUR = "#6a1b9a", "#c4c4c4"
CONTROLS = Markup("""
<label>Find a drug <input id="search" type="search" autocomplete="off">
<span id="found" role="status"></span></label>
<div id="card" tabindex="-1" aria-live="polite"></div>
<details class="on-phone"><summary>Colours</summary>{key}</details>
""")
KEY_ENTRY = Markup('<div><span style="color: {}">\N{BLACK CIRCLE}</span> {}</div>')


def map_page(name: str, drugs: pl.DataFrame, neighbours: pl.DataFrame, is_simulated: bool) -> str:
    """From the marts drug_map and drug_neighbours."""
    nearest = neighbours.filter(pl.col("rank") <= N_NEIGHBOURS).group_by("drug_id")
    points = drugs.join(
        nearest.agg(nearest=pl.col("neighbour_name").sort_by("rank")), on="drug_id"
    ).sort("atc_level_1", "drug_id", nulls_last=True)
    traces = [_trace(group) for group in points.partition_by("atc_level_1")]
    figure = {
        "data": traces,
        "layout": {
            "xaxis": {"visible": False},
            "yaxis": {"visible": False},
            "hovermode": "closest",
            "dragmode": "pan",
            "showlegend": True,
            "legend": {"title": {"text": "ATC level 1"}},
            "margin": dict.fromkeys("lrtb", 20),
        },
    }
    introduction = (
        f"{len(points):,} drugs, placed by the words of their "
        f"{'simulated ' if is_simulated else ''}abstracts. Neighbours are written about alike; "
        "the axes, and the distances between clusters, mean nothing."
    )
    key = Markup().join(KEY_ENTRY.format(each["marker"]["color"], each["meta"]) for each in traces)
    script = (files(__package__) / "map_page.js").read_text(encoding="utf-8")
    return figure_page(f"{name}: drug map", figure, introduction, CONTROLS.format(key=key), script)


def _trace(points: pl.DataFrame) -> dict[str, Any]:
    code = points["atc_level_1"][0]
    group, colour = ATC_GROUPS.get(code, ("Other ATC group", OTHER_COLOUR))
    label = f"{group} ({code})" if code else "No ATC code"
    return {
        "type": "scatter",
        "mode": "markers",
        "name": plotly_text(label),
        "meta": label,
        "x": points["x"].cast(pl.Float64).round(3).to_list(),
        "y": points["y"].cast(pl.Float64).round(3).to_list(),
        "customdata": points["drug_name", "n_abstracts", "nearest"].rows(),
        "text": [plotly_text(name) for name in points["drug_name"]],
        "hovertext": [
            f"<b>{plotly_text(name)}</b><br>{plotly_text(label)}" for name in points["drug_name"]
        ],
        "hoverinfo": "text",
        "marker": {"color": colour if code else NO_CODE_COLOUR, "size": 8},
        "selected": {"marker": {"size": 14}},
        "unselected": {"marker": {"opacity": 0.35}},
    }
