"""Write results.md from the marts' YAML: python docs/reference/generate_results.py"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from reindicate.report.verdict import STATUSES
from reindicate.warehouse.project import DBT_PACKAGE

PAGE = Path(__file__).with_name("results.md")
TRIAL = ["run_id", "level", "drug_id", "drug_name", "outcome", "comparator", "propensity_model"]
INTRODUCTION = f"""# Result tables

Generated from the marts' YAML by `python docs/reference/generate_results.py`.

These are the tables of `results.duckdb`. Each has a `latest_` view that holds the newest run alone.
A null is a figure that is [suppressed](../results.md#small-counts), or that could not be estimated.
A trial is identified by {", ".join(f"`{column}`" for column in TRIAL)}, which are described
under `effect_estimates` and called *trial key* elsewhere.

## Statuses

| `status` | Meaning |
| --- | --- |
"""


def marts() -> Iterator[dict[str, Any]]:
    for path in sorted((DBT_PACKAGE / "models").rglob("*.yml")):
        for model in YAML(typ="safe").load(path).get("models", []):
            if "contract" in model.get("config", {}):
                yield model


def one_line(text: str) -> str:
    return " ".join(text.split()).replace("|", r"\|")


def section(mart: dict[str, Any]) -> str:
    columns = {column["name"]: column for column in mart["columns"]}
    rows = ["| Column | Type | Meaning |", "| --- | --- | --- |"]
    if mart["name"] != "effect_estimates" and columns.keys() >= set(TRIAL):
        columns = {name: column for name, column in columns.items() if name not in TRIAL}
        rows.append("| *trial key* | | |")
    rows += [
        f"| `{name}` | {column['data_type']} | {one_line(column['description'])} |"
        for name, column in columns.items()
    ]
    return f"\n## {mart['name']}\n\n{one_line(mart['description'])}\n\n" + "\n".join(rows) + "\n"


def page() -> str:
    statuses = "".join(f"| `{status}` | {meaning} |\n" for status, meaning in STATUSES.items())
    ordered = sorted(marts(), key=lambda mart: (mart["name"] != "effect_estimates", mart["name"]))
    return INTRODUCTION + statuses + "".join(map(section, ordered))


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
