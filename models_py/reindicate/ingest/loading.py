"""Bring the raw tables in line with the files as they now are."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import duckdb

from reindicate.errors import ReindicateError
from reindicate.fingerprints import files_fingerprint, fingerprint
from reindicate.ingest.delivery import Part, find_parts
from reindicate.ingest.layouts import SQL_TYPES, Layout, RawTable, read_layouts
from reindicate.ingest.reading import read_part
from reindicate.ingest.recognition import NotRead, recognise
from reindicate.sql import identifier
from reindicate.study import StudyFolder
from reindicate.study.source import Source

MANIFEST = """create table if not exists raw.files (
    file_id integer, name varchar, role varchar, source_table varchar, signature varchar,
    n_rows bigint
);
alter table raw.files add column if not exists why_not_read varchar"""
# What a study's folder holds besides claims, should source.path be that folder.
OWN_NAMES = ("target", "logs", "dbt_packages", "export", "warehouse.duckdb", "results.duckdb")


@dataclass(frozen=True)
class Delivery:
    role: str
    parts: list[Part]
    layouts: Sequence[Layout]


def load_raw_tables(
    connection: duckdb.DuckDBPyConnection,
    source: Source | None,
    folder: StudyFolder,
    dbt_package: Path,
    read_files: bool = True,
) -> None:
    """Create every format's tables, and fill those of the study's. Call it in a transaction."""
    layouts = read_layouts(dbt_package / "models" / "staging")
    if source and source.format == "custom":
        layouts |= _in_house_layout(folder)
    connection.execute(MANIFEST)
    _create_tables(connection, [table for layout in layouts.values() for table in layout.tables])
    if not read_files:
        return
    deliveries = list(_deliveries(source, folder, layouts, dbt_package)) if source else []
    _synchronise(connection, deliveries, source.date_format if source else None)
    if source:
        _require_tables(connection, layouts[source.format], folder.resolve(source.path))


def _in_house_layout(folder: StudyFolder) -> dict[str, Layout]:
    declared = read_layouts(folder.root / "models").values()
    tables = tuple(table for layout in declared for table in layout.tables)
    if not tables:
        raise ReindicateError(
            f"{folder.root / 'models'}: declares no raw tables, which format `custom` needs; "
            "write staging models as docs/sources.md shows"
        )
    ignored = "|".join(layout.ignored for layout in declared if layout.ignored)
    return {"custom": Layout("custom", tables, ignored)}


def _deliveries(
    source: Source, folder: StudyFolder, layouts: dict[str, Layout], dbt_package: Path
) -> Iterator[Delivery]:
    claims = folder.resolve(source.path)
    vocabulary = folder.resolve(source.vocabulary or Path("vocabulary"))
    if not claims.exists():
        raise ReindicateError(f"{claims}: does not exist; correct source.path in the study")
    # The default folder may be absent when the vocabulary lies among the claims.
    if not vocabulary.exists() and source.vocabulary not in (None, Path("vocabulary")):
        raise ReindicateError(
            f"{vocabulary}: does not exist; correct source.vocabulary in the study"
        )
    own = [folder.root / name for name in OWN_NAMES]
    claim_parts = find_parts(claims, own)
    _refuse_rival_schemas(claim_parts)
    seen = {part.path for part in claim_parts}
    vocabulary_parts = find_parts(vocabulary, own) if vocabulary.exists() else []
    reference = [p for p in find_parts(dbt_package / "reference") if p.path.suffix != ".md"]
    vocabularies = [layouts["vocabulary"]]
    yield Delivery("claims", claim_parts, [layouts[source.format], *vocabularies])
    yield Delivery("vocabulary", [p for p in vocabulary_parts if p.path not in seen], vocabularies)
    yield Delivery("reference", reference, [layouts["reference"]])


def _refuse_rival_schemas(parts: list[Part]) -> None:
    cdms = [part for part in parts if part.relation and part.labels == ["person"]]
    if len(cdms) > 1:
        raise ReindicateError(
            f"{cdms[0].name} and {cdms[1].name}: are two databases, whose person ids would mix; "
            "point source.path at a database that holds one"
        )


def _create_tables(connection: duckdb.DuckDBPyConnection, tables: list[RawTable]) -> None:
    """A table whose declaration changed is made anew, and its files are read again."""
    existing = dict(
        connection.sql(
            "select table_name, comment from duckdb_tables() "
            "where schema_name = 'raw' and database_name = current_database()"
        ).fetchall()
    )
    for table in tables:
        if existing.get(table.name) != (declaration := fingerprint(table, _readers())):
            name = f"raw.{identifier(table.name)}"
            columns = ", ".join(f"{identifier(c.name)} {SQL_TYPES[c.kind]}" for c in table.columns)
            connection.execute(
                f"create or replace table {name} (file_id integer, {columns}); "
                f"comment on table {name} is '{declaration}'"
            )
            if table.name in existing:
                connection.execute("delete from raw.files where source_table = ?", [table.name])


def _synchronise(
    connection: duckdb.DuckDBPyConnection, deliveries: list[Delivery], date_format: str | None
) -> None:
    manifest = connection.sql("select signature, file_id, source_table from raw.files").fetchall()
    loaded = {signature for signature, _, _ in manifest}
    current = {}
    for delivery in deliveries:
        spelling = date_format if delivery.role == "claims" else None
        reading = fingerprint(delivery.layouts, spelling, _readers())
        for part in delivery.parts:
            current[fingerprint(delivery.role, part.name, part.stamp, reading)] = delivery, part
    for signature, file_id, table_name in manifest:
        if signature not in current:
            connection.execute("delete from raw.files where file_id = ?", [file_id])
            if table_name:
                rows = f"raw.{identifier(table_name)}"
                connection.execute(f"delete from {rows} where file_id = ?", [file_id])
    first_id = max((file_id for _, file_id, _ in manifest), default=0) + 1
    new = [signature for signature in current if signature not in loaded]
    for file_id, signature in enumerate(new, start=first_id):
        delivery, part = current[signature]
        found = recognise(connection, part, delivery.layouts)
        row: list[object]
        if isinstance(found, NotRead):
            row = [delivery.role if found.may_hold_data else "ignored", None, None, found.reason]
        else:
            n_rows = read_part(connection, part, found, file_id, date_format)
            row = [delivery.role, found.name, n_rows, None]
        connection.execute(
            "insert into raw.files (file_id, name, signature, role, source_table, n_rows, "
            "why_not_read) values (?, ?, ?, ?, ?, ?, ?)",
            [file_id, part.name, signature, *row],
        )


def _require_tables(connection: duckdb.DuckDBPyConnection, layout: Layout, claims: Path) -> None:
    filled = {
        name
        for (name,) in connection.sql(
            "select source_table from raw.files where n_rows > 0"
        ).fetchall()
    }
    for need in dict.fromkeys(table.provides for table in layout.tables if table.provides):
        tables = [table for table in layout.tables if table.provides == need]
        if not any(table.name in filled for table in tables):
            raise ReindicateError(
                f"{claims}: has no {need} in the {layout.name} layout; add a file such as "
                f"{' or '.join(table.example for table in tables)}, or correct source.format"
            )


@cache
def _readers() -> str:
    """The readers' code is part of each file's signature, so that an upgrade reads it again."""
    return files_fingerprint(Path(__file__).parent, "**/*.py")
