"""Write results.md from the marts' YAML: python docs/reference/generate_results.py"""

from pathlib import Path
from typing import Any

from reindicate.warehouse.stored import TRIAL_KEY
from reindicate.warehouse.stored.schema import columns_of, published_models, unstored_tables
from reindicate.warehouse.stored.templates import verdict_model

PAGE = Path(__file__).with_name("results.md")
TRIAL = ["run_id", *TRIAL_KEY]
INTRODUCTION = f"""# Result tables

Generated from the marts' YAML by `python docs/reference/generate_results.py`.

These are the tables of `results.duckdb`. Each has a `latest_` view that holds the newest run alone.
A null is a figure that is [hidden](../results.md#small-counts), or that could not be estimated.
Counts of people are rounded.
A trial is identified by {", ".join(f"`{column}`" for column in TRIAL)}, which are described
under `effect_estimates` and called *trial key* elsewhere.

## Statuses

| `status` | Meaning |
| --- | --- |
"""


def one_line(text: str) -> str:
    return " ".join(text.split()).replace("|", r"\|")


def section(mart: dict[str, Any]) -> str:
    columns = columns_of(mart)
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
    meanings = verdict_model().status_meanings
    statuses = "".join(f"| `{status}` | {meaning} |\n" for status, meaning in meanings.items())
    ordered = sorted(
        (published_models() | unstored_tables("combined")).values(),
        key=lambda mart: (mart["name"] != "effect_estimates", mart["name"]),
    )
    return INTRODUCTION + statuses + "".join(map(section, ordered))


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
