"""`raw.files`, the record of what the raw tables hold, by which only what changed is read again."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TypeVar

import duckdb

from reindicate.fingerprints import files_fingerprint, fingerprint
from reindicate.ingest.layouts import SQL_TYPES, RawTable
from reindicate.sql import identifier

MANIFEST = """create table if not exists raw.files (
    file_id integer, name varchar, role varchar, source_table varchar, signature varchar,
    n_rows bigint
);
alter table raw.files add column if not exists why_not_read varchar;
alter table raw.files add column if not exists delivery varchar"""


@dataclass(frozen=True)
class Entry:
    name: str
    source_table: str | None = None
    n_rows: int | None = None
    why_not_read: str | None = None
    is_needed: bool = True


Input = TypeVar("Input")


def create_tables(connection: duckdb.DuckDBPyConnection, tables: Iterable[RawTable]) -> None:
    """A table whose declaration changed is made anew, and its files are read again."""
    connection.execute(MANIFEST)
    existing = dict(
        connection.sql(
            "select table_name, comment from duckdb_tables() "
            "where schema_name = 'raw' and database_name = current_database()"
        ).fetchall()
    )
    for table in tables:
        if existing.get(table.name) != (declaration := signature(table)):
            name = f"raw.{identifier(table.name)}"
            columns = ", ".join(f"{identifier(c.name)} {SQL_TYPES[c.kind]}" for c in table.columns)
            connection.execute(
                f"create or replace table {name} (file_id integer, {columns}); "
                f"comment on table {name} is '{declaration}'"
            )
            if table.name in existing:
                connection.execute("delete from raw.files where source_table = ?", [table.name])


def signature(*described: object) -> str:
    """The readers' code is a part of it, so that an upgrade reads the files again."""
    return fingerprint(_readers(), *described)


def synchronise(
    connection: duckdb.DuckDBPyConnection,
    delivery: str,
    inputs: Mapping[str, Input],
    load: Callable[[Sequence[Input], int], Iterable[Entry]],
) -> None:
    """Make a delivery's rows those of these inputs, which are keyed by their signatures.

    `load` takes the new inputs and a file_id, and loads them under consecutive ids from that one.
    """
    [(last_id,)] = connection.sql("select coalesce(max(file_id), 0) from raw.files").fetchall()
    loaded = connection.sql(
        "select signature, file_id, source_table from raw.files where coalesce(delivery = ?, true)",
        params=[delivery],
    ).fetchall()
    for known, file_id, table_name in loaded:
        if known not in inputs:
            connection.execute("delete from raw.files where file_id = ?", [file_id])
            if table_name:
                rows = f"raw.{identifier(table_name)}"
                connection.execute(f"delete from {rows} where file_id = ?", [file_id])
    kept = {known for known, _, _ in loaded}
    unread = [each for each in inputs if each not in kept]
    entries = load([inputs[each] for each in unread], last_id + 1)
    for file_id, (new, entry) in enumerate(zip(unread, entries, strict=True), last_id + 1):
        role = delivery if entry.is_needed else "ignored"
        connection.execute(
            "insert into raw.files values (?, ?, ?, ?, ?, ?, ?, ?)",
            [
                file_id,
                entry.name,
                role,
                entry.source_table,
                new,
                entry.n_rows,
                entry.why_not_read,
                delivery,
            ],
        )


@cache
def _readers() -> str:
    return files_fingerprint(Path(__file__).parent, "**/*.py")
