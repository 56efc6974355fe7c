"""Result frames made up for a test, and stored the way a screen stores them."""

import duckdb
import polars as pl

from reindicate.evidence.joint import link_evidence
from reindicate.study import StudyFolder, parse_study
from reindicate.warehouse.results import publish, save_run, start_run
from reindicate.warehouse.stored import frame_schema, result_frame

AWKWARD_NAMES = [
    "=HYPERLINK(1)",
    "O'Neil\"; drop table runs; --",
    "<img src=x onerror=alert(1)>",
    "{{ 7 * 7 }} {% raw %}",
    "[bold]Sjögren[/]",
]
DESIGN = {
    "source": {"format": "omop", "path": "omop"},
    "disease": {"name": "hypertension", "icd10": ["I10"]},
    "outcomes": [{"name": "stroke", "icd10": ["I63"]}],
}


def trial(drug, **values):
    return {
        "level": "ingredient",
        "drug_id": drug,
        "drug_name": drug,
        "outcome": "stroke",
        "comparator": "pooled",
        "propensity_model": "lstm",
    } | values


def arms(n_users=1000, events_users=100, n_comparators=3000, events_comparators=450):
    """Counts, with every figure that a trial derives from them."""
    figures = [
        name for name, kind in frame_schema("effect_estimates").items() if kind is pl.Float64
    ]
    return dict.fromkeys(figures, 0.25) | {
        "n_users": n_users,
        "events_users": events_users,
        "n_comparators": n_comparators,
        "events_comparators": events_comparators,
        "status": "ok",
        "is_primary": True,
    }


def new_study(root):
    root.mkdir(exist_ok=True)
    (root / "study.yml").write_text("name: made up\n")
    return StudyFolder.of(root)


def store(folder, min_cell_count=11, kind="screen", round_to=5, **rows):
    """Store and publish one run, and return its id."""
    limits = {"min_cell_count": min_cell_count, "round_to": round_to}
    study = parse_study({"name": "made up", "publish": limits} | DESIGN)
    frames = {name: result_frame(name, table) for name, table in rows.items()}
    with start_run(folder, study, kind) as run:
        save_run(run, frames, {})
        link_evidence(folder, study)
        publish(folder, study)
    return run.run_id


def query(folder, sql, *parameters):
    with duckdb.connect(folder.results, read_only=True) as connection:
        return connection.sql(sql, params=list(parameters) or None).pl()
