"""Copy the marts to results.duckdb, which readers only ever see whole."""

import os
from pathlib import Path

from duckdb import DuckDBPyConnection

from reindicate.sql import attached, identifier, transaction
from reindicate.study import Study, StudyFolder
from reindicate.warehouse.connection import connect
from reindicate.warehouse.results.history import open_history
from reindicate.warehouse.results.marts import build_marts
from reindicate.warehouse.results.reading import LATEST, latest_view_query
from reindicate.warehouse.stored.catalog import tables_in
from reindicate.warehouse.stored.formats import stamp_format
from reindicate.warehouse.stored.tables import every_run

# BI drivers are DuckDB 1.x, which cannot open the default format.
OLDEST_CLIENTS = "storage_version 'v1.0.0'"
READ_ONLY = 0o444


def publish(folder: StudyFolder, study: Study) -> Path:
    """Publish every stored run. The caller holds the study's lock."""
    with open_history(folder) as connection, transaction(connection):
        connection.execute("delete from publishing.settings")
        connection.execute(
            "insert into publishing.settings values ($min_cell_count, $round_to)",
            study.publish.limits,
        )
        kinds = connection.sql(f"select distinct kind from {every_run('runs')}").fetchall()
    build_marts(folder, study, [kind for (kind,) in kinds])
    draft = folder.private("publishing") / folder.results.name
    _remove_database(draft)
    try:
        with (
            connect(folder) as connection,
            attached(connection, draft, "draft", OLDEST_CLIENTS),
        ):
            with transaction(connection):
                _copy_marts(connection)
            # Detaching would checkpoint too, but might not report a full disk.
            connection.execute("checkpoint draft")
        _swap(draft, folder.results)
    finally:
        _remove_database(draft)
    return folder.results


def _copy_marts(connection: DuckDBPyConnection) -> None:
    marts = tables_in(connection, "marts")
    for name, table in ({"runs": marts["runs"]} | marts).items():
        quoted = identifier(name)
        latest = f"draft.{identifier(LATEST + name)}"
        statements = [
            f"create table draft.{quoted} as from marts.{quoted} order by all",
            f"create view {latest} as {latest_view_query(quoted, table)}",
            *table.comment_statements(f"draft.{quoted}"),
            *table.comment_statements(latest, "view"),
        ]
        connection.execute(";".join(statements))
    stamp_format(connection, "draft")


def _swap(draft: Path, results: Path) -> None:
    with draft.open("rb+") as file:
        os.fsync(file.fileno())
    # A client that cannot write leaves no write-ahead log, which would corrupt the new file.
    draft.chmod(READ_ONLY & draft.stat().st_mode)
    _write_ahead_log(results).unlink(missing_ok=True)
    draft.replace(results)


def _remove_database(path: Path) -> None:
    path.unlink(missing_ok=True)
    _write_ahead_log(path).unlink(missing_ok=True)


def _write_ahead_log(database: Path) -> Path:
    return database.with_name(f"{database.name}.wal")
