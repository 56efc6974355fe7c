"""Write a results.duckdb, which readers only ever see whole and which DuckDB 1.0 can open."""

import os
from pathlib import Path

from duckdb import DuckDBPyConnection

from reindicate.sql import attached, identifier, transaction
from reindicate.warehouse.results.reading import LATEST, latest_view_query
from reindicate.warehouse.stored.catalog import Table, tables_in
from reindicate.warehouse.stored.formats import stamp_format

# BI drivers are DuckDB 1.x, which cannot open the default format.
OLDEST_CLIENTS = "storage_version 'v1.0.0'"
READ_ONLY = 0o444


def write_results(connection: DuckDBPyConnection, schema: str, path: Path, scratch: Path) -> None:
    """Copy the schema's tables, with their comments and `latest_` views.

    The draft is made in `scratch`, an otherwise unused folder on the same file system as `path`.
    """
    draft = scratch / path.name
    _empty(scratch)
    try:
        with attached(connection, draft, "draft", OLDEST_CLIENTS):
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
    with transaction(connection):
        for name, table in ({"runs": tables["runs"]} | tables).items():
            _copy(connection, schema, name, table)
        stamp_format(connection, "draft")
    for name, table in tables.items():
        if _list_columns(table):
            connection.execute(f"delete from draft.{identifier(name)} where rowid = 0")
    # Detaching would checkpoint too, but might not report a full disk.
    connection.execute("checkpoint draft")


def _copy(connection: DuckDBPyConnection, schema: str, name: str, table: Table) -> None:
    quoted = identifier(name)
    copy, latest = f"draft.{quoted}", f"draft.{identifier(LATEST + name)}"
    lists = ", ".join(f"[null] as {identifier(column)}" for column in _list_columns(table))
    rows = f"from {schema}.{quoted} order by all"
    # DuckDB 1.0 cannot read a column whose lists are all empty. A first row gives each an element,
    # which stays in the file when that row is deleted.
    first_row = f"limit 0; insert into {copy} by name select {lists}; insert into {copy} {rows}"
    statements = [
        f"create table {copy} as {rows} {first_row if lists else ''}",
        f"create view {latest} as {latest_view_query(quoted, table)}",
        *table.comment_statements(copy),
        *table.comment_statements(latest, "view"),
    ]
    connection.execute(";".join(statements))


def _list_columns(table: Table) -> list[str]:
    return [column for column, data_type in table.types.items() if data_type.endswith("[]")]
