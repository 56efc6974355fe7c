"""Write a results.duckdb, which readers only ever see whole and which DuckDB 1.0 can open."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from duckdb import DuckDBPyConnection

from reindicate.runners import MAX_THREADS, available_cores
from reindicate.sql import attached, identifier, transaction
from reindicate.warehouse.results.reading import LATEST, latest_view_query
from reindicate.warehouse.stored.catalog import Table, tables_in
from reindicate.warehouse.stored.formats import stamp_format

# BI drivers are DuckDB 1.x, which cannot open the default format.
OLDEST_CLIENTS = "storage_version 'v1.0.0'"
# A draft that is cut short is thrown away, so it needs no write-ahead log.
NO_LOG = "recovery_mode 'no_wal_writes'"
READ_ONLY = 0o444


def write_results(connection: DuckDBPyConnection, schema: str, path: Path, scratch: Path) -> None:
    """Copy the schema's tables, with their comments and `latest_` views.

    The draft is made in `scratch`, an otherwise unused folder on the same file system as `path`.
    """
    draft = scratch / path.name
    _empty(scratch)
    try:
        with attached(connection, draft, "draft", f"{OLDEST_CLIENTS}, {NO_LOG}"):
            _copy_tables(connection, schema)
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        # A client that cannot write leaves no write-ahead log, which would corrupt the new file.
        draft.chmod(READ_ONLY & draft.stat().st_mode)
        path.with_name(f"{path.name}.wal").unlink(missing_ok=True)
        draft.replace(path)
    finally:
        _empty(scratch)


def _empty(folder: Path) -> None:
    for file in folder.iterdir():
        file.unlink()


def _copy_tables(connection: DuckDBPyConnection, schema: str) -> None:
    tables = tables_in(connection, schema)

    def copy(name: str) -> None:
        with connection.cursor() as cursor:
            _copy(cursor, schema, name, tables[name])

    copy("runs")  # Every `latest_` view reads it.
    # Most of the time goes into planning the marts' queries, which takes one core each.
    with ThreadPoolExecutor(min(available_cores(), MAX_THREADS)) as threads:
        list(threads.map(copy, [name for name in tables if name != "runs"]))
    stamp_format(connection, "draft")
    # Detaching would checkpoint too, but might not report a full disk.
    connection.execute("checkpoint draft")


def _copy(cursor: DuckDBPyConnection, schema: str, name: str, table: Table) -> None:
    quoted = identifier(name)
    copy, latest = f"draft.{quoted}", f"draft.{identifier(LATEST + name)}"
    rows = f"from {schema}.{quoted} order by all"
    if lists := [column for column, data_type in table.types.items() if data_type.endswith("[]")]:
        # DuckDB 1.0 cannot read a column whose lists are all empty. A first row gives each an
        # element, which stays in the file when that row is deleted.
        elements = ", ".join(f"[null] as {identifier(column)}" for column in lists)
        cursor.execute(f"create table {copy} as {rows} limit 0")
        cursor.execute(f"insert into {copy} by name select {elements}")
        cursor.execute(f"insert into {copy} {rows}")
        cursor.execute(f"delete from {copy} where rowid = 0")
    else:
        cursor.execute(f"create table {copy} as {rows}")
    with transaction(cursor):
        cursor.execute(f"create view {latest} as {latest_view_query(quoted, table)}")
        comments = table.comment_statements(copy) + table.comment_statements(latest, "view")
        cursor.execute(";".join(comments))
