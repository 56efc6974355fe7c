"""Read the dbt YAML, which is the only declaration of result tables and their columns."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from yaml import CSafeLoader, load

from reindicate.warehouse.project import DBT_PACKAGE

Declaration = dict[str, Any]
"""A model, source or column, as the YAML gives it."""
Columns = dict[str, Declaration]

RESULT_LAYERS = ("results", "evidence")
# No warehouse holds their tables.
UNSTORED_SOURCES = ("dry_run", "combined")
DRUG_KEY = ("level", "drug_id", "drug_name")
TRIAL_KEY = (*DRUG_KEY, "outcome", "comparator", "propensity_model")


@cache
def published_models() -> dict[str, Declaration]:
    """The models that have a contract, by name."""
    return {
        model["name"]: model
        for model in _declared("models")
        if "contract" in model.get("config", {})
    }


@cache
def source_tables() -> dict[tuple[str, str], Columns]:
    """The columns of each source table, by schema and name."""
    return {
        (source.get("schema") or source["name"], table["name"]): _source_columns(source, table)
        for source in _declared("sources")
        for table in source["tables"]
    }


def unstored_tables(source_name: str) -> dict[str, Declaration]:
    """The tables of one of `UNSTORED_SOURCES`, by name."""
    [source] = (each for each in _declared("sources") if each["name"] == source_name)
    return {table["name"]: table for table in source["tables"]}


def stored_results() -> list[str]:
    """The tables that runs store. Other published tables are derived from them."""
    return [name for schema, name in source_tables() if schema == "estimates"]


def tables_about_drugs() -> list[str]:
    """The stored tables that a protocol's analysis fills."""
    return [
        name
        for name in stored_results()
        if source_tables()["estimates", name].keys() >= set(DRUG_KEY)
        and published_models()[name]["config"]["tags"] == ["screen"]
    ]


def columns_of(declaration: Declaration) -> Columns:
    return {column["name"]: column for column in declaration.get("columns", [])}


def _source_columns(source: Declaration, table: Declaration) -> Columns:
    """A run stores its model's columns, but for the derived ones, and any that the source adds.

    Beside a count of index dates or rows is the number of distinct people behind it.
    """
    model = published_models()[table["name"]] if source["name"] == "estimates" else {}
    stored = {}
    for name, column in (columns_of(model) | columns_of(table)).items():
        meta = column.get("meta", {})
        if "data_type" in column and not meta.get("derived"):
            stored[name] = column
        if meta.get("count", "people") != "people":
            stored[f"{name}_people"] = {"data_type": "bigint"}
    return stored


def _declared(kind: str) -> Iterator[Declaration]:
    for document in _documents():
        yield from document.get(kind, [])


@cache
def _documents() -> list[Declaration]:
    return [
        load(path.read_bytes(), CSafeLoader)
        for layer in RESULT_LAYERS
        for path in sorted((DBT_PACKAGE / "models" / layer).rglob("*.yml"))
    ]
