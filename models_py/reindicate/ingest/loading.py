"""Bring the raw tables in line with the study's files or server as they now are."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import duckdb

from reindicate.errors import ReindicateError
from reindicate.ingest import ohdsi, postgres
from reindicate.ingest.batches import load_parts
from reindicate.ingest.delivery import Part, find_parts
from reindicate.ingest.layouts import Layout, read_layouts
from reindicate.ingest.manifest import Entry, create_tables, signature, synchronise
from reindicate.ingest.workers import Workers, read_by_workers
from reindicate.runners import Runner
from reindicate.study import Study, StudyFolder
from reindicate.study.source import Source

_NAMES_ATLAS = "from study.criteria where atlas is not null"
DELIVERIES = ("reference", "vocabulary", "claims", "cohorts")
# What a study's folder holds besides claims, should source.path be that folder.
OWN_NAMES = ("target", "logs", "dbt_packages", "export", "warehouse.duckdb", "results.duckdb")


def load_raw_tables(
    connection: duckdb.DuckDBPyConnection,
    study: Study,
    folder: StudyFolder,
    dbt_package: Path,
    read_files: bool = True,
    cluster: Runner | None = None,
) -> None:
    """Create every format's tables, and fill those of the study's.

    Call it in a transaction, after the `study` schema is loaded.
    """
    source = study.source
    layouts = read_layouts(dbt_package / "models" / "staging")
    if source and source.format == "custom":
        layouts |= _in_house_layout(folder)
    tables = [table for layout in layouts.values() for table in layout.tables]
    create_tables(connection, [*tables, ohdsi.ENTRIES])
    if not read_files:
        return
    if not source:
        for delivery in DELIVERIES:
            synchronise(connection, delivery, {}, lambda *_: [])
        return
    if source.format != "omop" and connection.sql(_NAMES_ATLAS).fetchall():
        raise ReindicateError(
            "study.yml: `atlas` runs only on OMOP data; give codes, or a `cohort` file"
        )
    reference = [p for p in find_parts(dbt_package / "reference") if p.path.suffix != ".md"]
    _load(connection, "reference", reference, [layouts["reference"]])
    claims, vocabulary = layouts[source.format], layouts["vocabulary"]
    if source.url_variable:
        # Off-label uses are sought in the claims of all people.
        needs_everyone = bool(study.offlabel and not study.offlabel.notes)
        _load_from_server(connection, source, folder, claims, vocabulary, needs_everyone)
    else:
        workers = Workers(cluster, folder.private("cluster")) if cluster else None
        _load_from_files(connection, source, folder, claims, vocabulary, workers)


def _load_from_files(
    connection: duckdb.DuckDBPyConnection,
    source: Source,
    folder: StudyFolder,
    claims: Layout,
    vocabulary: Layout,
    workers: Workers | None,
) -> None:
    root = folder.resolve(source.path)
    if not root.exists():
        raise ReindicateError(f"{root}: does not exist; correct source.path in the study")
    parts = find_parts(root, [folder.root / name for name in OWN_NAMES])
    _refuse_rival_schemas(parts)
    seen = {part.path for part in parts}
    vocabulary_parts = [p for p in _vocabulary_files(source, folder) if p.path not in seen]
    _load(connection, "vocabulary", vocabulary_parts, [vocabulary], workers=workers)
    _load(connection, "claims", parts, [claims, vocabulary], source.date_format, workers)
    _require_tables(connection, claims, root)
    ohdsi.load_cohorts(connection, folder, ohdsi.FileTables(connection, parts), source.date_format)


def _load_from_server(
    connection: duckdb.DuckDBPyConnection,
    source: Source,
    folder: StudyFolder,
    claims: Layout,
    vocabulary: Layout,
    needs_everyone: bool,
) -> None:
    with postgres.opened(source) as server:
        parts = [
            *_vocabulary_files(source, folder),
            *server.vocabulary_parts(vocabulary.tables),
        ]
        _load(connection, "vocabulary", parts, [vocabulary])
        if not needs_everyone:
            server.people = postgres.people_with_disease(connection, server, folder)
        parts = [part for table in claims.tables for part in server.parts(table)]
        _load(connection, "claims", [*parts, *server.left_behind()], [claims], source.date_format)
        _require_tables(connection, claims, f"PostgreSQL, schema {source.cdm_schema}")
        ohdsi.load_cohorts(connection, folder, server, source.date_format)


def _load(
    connection: duckdb.DuckDBPyConnection,
    delivery: str,
    parts: Sequence[Part],
    layouts: Sequence[Layout],
    date_format: str | None = None,
    workers: Workers | None = None,
) -> None:
    reading = signature(delivery, layouts, date_format)
    signed = {signature(reading, part.name, part.stamp): part for part in parts}
    load_here = partial(load_parts, layouts, date_format)

    def load(unread: Sequence[Part], first_file_id: int) -> Iterator[Entry]:
        if workers and len(unread) > 1:
            tables = [table for layout in layouts for table in layout.tables]
            return read_by_workers(connection, workers, load_here, tables, unread, first_file_id)
        return load_here(connection, unread, first_file_id)

    synchronise(connection, delivery, signed, load)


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


def _vocabulary_files(source: Source, folder: StudyFolder) -> list[Part]:
    root = folder.resolve(source.vocabulary or Path("vocabulary"))
    if root.exists():
        return find_parts(root, [folder.root / name for name in OWN_NAMES])
    # The default folder may be absent when the vocabulary lies among the claims.
    if source.vocabulary not in (None, Path("vocabulary")):
        raise ReindicateError(f"{root}: does not exist; correct source.vocabulary in the study")
    return []


def _refuse_rival_schemas(parts: list[Part]) -> None:
    cdms = [part for part in parts if part.relation and part.labels == ["person"]]
    if len(cdms) > 1:
        raise ReindicateError(
            f"{cdms[0].name} and {cdms[1].name}: are two databases, whose person ids would mix; "
            "point source.path at a database that holds one"
        )


def _require_tables(
    connection: duckdb.DuckDBPyConnection, layout: Layout, claims: Path | str
) -> None:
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
