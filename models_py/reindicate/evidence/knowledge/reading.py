"""Read any file about drugs, recognising it by its columns."""

import re
from collections.abc import Iterable
from pathlib import Path

import polars as pl

from reindicate.errors import ReindicateError
from reindicate.evidence.knowledge.drugbank_xml import read_drugbank_xml
from reindicate.evidence.knowledge.facts import Facts
from reindicate.evidence.knowledge.layouts import KNOWN_HEADINGS, as_plain
from reindicate.evidence.knowledge.plain_table import DRUG_COLUMNS, plain_facts
from reindicate.ingest.files import column_names, read_json, read_table
from reindicate.ingest.files.scans import TABLE_SUFFIXES, table_suffix

SUFFIXES = (*TABLE_SUFFIXES, ".json", ".xml")


def read_facts(paths: Iterable[Path]) -> Facts:
    """A folder stands for its files; those that name no drugs are noted and passed over."""
    by_file: dict[Path, Facts] = {}
    for path in paths:
        files = files_at(path)
        by_file |= {file: _read_file(file) for file in files if file not in by_file}
        if not any(by_file[file].files["is_read"].all() for file in files):
            raise ReindicateError(
                f"{path}: has no column that names drugs beside one about them; "
                "head them `drug` and `disease`, or `targets`, `smiles` or `synonyms`"
            )
    return Facts.concat(by_file.values())


def files_at(path: Path) -> list[Path]:
    if not path.exists():
        raise ReindicateError(f"{path}: no such file or folder; correct the path in study.yml")
    if not path.is_dir():
        return [path]
    return sorted(
        file
        for file in path.iterdir()
        if file.is_file() and table_suffix(file) in SUFFIXES and not file.name.startswith(".")
    )


def read_drug_terms(path: Path) -> pl.DataFrame:
    """`concept_id` and `term` of DrugBank's XML or open vocabulary, each drug's name first."""
    statements = read_facts([path]).statements
    ids = statements.filter(pl.col("kind") == "id", pl.col("value").str.starts_with("drugbank:"))
    ids = ids.select("record", concept_id=pl.col("value").str.strip_prefix("drugbank:"))
    return (
        statements.filter(pl.col("kind").is_in(["name", "synonym"]))
        .join(ids, on="record", maintain_order="left")
        .select(pl.col("concept_id").str.to_uppercase(), term="value")
        .unique(maintain_order=True)
    )


def heading(column: str) -> str:
    """Turn "icd-9 code" into `icd_9_code`."""
    return re.sub(r"[\W_]+", "_", column).strip("_")


def spellings(headings: Iterable[str]) -> list[str]:
    return [spelling for name in headings for spelling in (name, name.replace("_", " "))]


def _read_file(path: Path) -> Facts:
    if table_suffix(path) == ".xml":
        return read_drugbank_xml(path)
    table = _aliases(path) if path.name.startswith("aliases.json") else _known_columns(path)
    if table.width < 2 or not any(column in table for column in DRUG_COLUMNS):
        return Facts.of_file(str(path))
    return plain_facts(table, str(path))


def _known_columns(path: Path) -> pl.DataFrame:
    columns = column_names(path, spellings(KNOWN_HEADINGS))
    known = {heading(column): column for column in columns if heading(column) in KNOWN_HEADINGS}
    if not known:
        return pl.DataFrame()
    # PostgreSQL, from which DrugCentral's tables are dumped, writes \N for an empty cell.
    table = read_table(path, list(known.values())).select(pl.all().replace("\\N", None))
    return as_plain(table.rename({column: name for name, column in known.items()}))


def _aliases(path: Path) -> pl.DataFrame:
    """The names of each DrugBank id, as one JSON object."""
    try:
        aliases = read_json(path)
        return pl.DataFrame(
            {"drugbank_id": list(aliases), "synonym": list(map("|".join, aliases.values()))}
        )
    except (ValueError, TypeError, AttributeError):
        raise ReindicateError(
            f"{path}: is not a JSON object of names by DrugBank id; copy it again"
        ) from None
