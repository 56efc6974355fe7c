"""The study.yml that goes with simulated claims."""

import io
from collections.abc import Mapping
from typing import Any

from ruamel.yaml import YAML

from reindicate.simulation.conditions import DISEASE, CodedCondition
from reindicate.simulation.table_writers import DATABASE_NAME
from reindicate.simulation.world import World

CLAIMS = "claims"
VOCABULARY = "vocabulary"
INDEX_DATES_PER_PERSON = 3.9


def study_values(world: World) -> dict[str, Any]:
    settings = world.settings
    source = {
        "format": "marketscan" if settings.format == "paper" else settings.format,
        "path": f"{CLAIMS}/{DATABASE_NAME}" if settings.file_type == "duckdb" else CLAIMS,
    }
    if settings.format != "omop":
        source["vocabulary"] = VOCABULARY
    with_disease = settings.people * settings.disease_share
    users_per_drug = (
        INDEX_DATES_PER_PERSON * settings.prescribing_rate * with_disease / settings.drugs
    )
    min_users = users_per_drug / (4 if settings.unequal_use else 2)
    return {
        "name": "simulated",
        "source": source,
        "disease": {"name": DISEASE.name, "icd9": ["410-414"], "icd10": ["I20-I25"]},
        "outcomes": [_code_set(outcome) for outcome in world.codebook.outcomes],
        "candidates": {
            "levels": ["ingredient"]
            + ["class"] * settings.class_effects
            + ["combination"] * settings.synergy,
            "min_users": max(1, min(500, round(min_users))),
        },
        "negative_controls": [_code_set(control) for control in world.codebook.controls],
    } | ({"design": {"follow_up": "on_treatment"}} if settings.stops_when_worse else {})


def study_text(values: Mapping[str, Any]) -> str:
    text = io.StringIO()
    text.write("# These claims are simulated. truth.csv holds the effects that were planted.\n")
    yaml = YAML(typ="safe", pure=True)
    yaml.default_flow_style = None
    yaml.representer.sort_base_mapping_type_on_output = False
    yaml.dump(dict(values), text)
    return text.getvalue()


def _code_set(condition: CodedCondition) -> dict[str, Any]:
    return {"name": condition.name, "icd9": [condition.icd9], "icd10": [condition.icd10]}
