"""One shard's part of one dbt model: Parquet in, the model's own SQL, Parquet out."""

import glob
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import duckdb

from reindicate.atomic import replacing
from reindicate.runners import tasks_on_this_machine
from reindicate.sql import OFFLINE, identifier, literal
from reindicate.warehouse.connection import duckdb_threads, memory_allowance


@dataclass(frozen=True)
class Rows:
    """Part of a table, in Parquet files."""

    files: list[Path]
    types: dict[str, str]
    """By column. Parquet cannot keep every type of DuckDB's."""
    offsets: dict[str, int] = field(default_factory=dict)
    """What to add to a column that each shard numbered from zero."""

    @property
    def sql(self) -> str:
        if not self.files:
            nulls = (f"null::{type} as {identifier(name)}" for name, type in self.types.items())
            return f"select {', '.join(nulls)} where false"
        files = ", ".join(literal(glob.escape(str(file))) for file in self.files)
        columns = ", ".join(map(self._column, self.types))
        return f"select {columns} from read_parquet([{files}], hive_partitioning = false)"

    def _column(self, name: str) -> str:
        offset = f" + {self.offsets[name]}" if name in self.offsets else ""
        return f"({identifier(name)}{offset})::{self.types[name]} as {identifier(name)}"


@dataclass(frozen=True)
class ShardTask:
    sql: str
    parents: dict[str, Rows]
    """By the quoted database.schema.table that the SQL calls them."""
    output: Path


def column_types(connection: duckdb.DuckDBPyConnection, sql: str) -> dict[str, str]:
    return {name: type for name, type, *_ in connection.sql(f"describe ({sql}\n)").fetchall()}


def write_parquet(
    connection: duckdb.DuckDBPyConnection, sql: str, path: Path, *options: str
) -> int:
    """Return the number of rows."""
    settings = ", ".join(["format parquet", "compression lz4", *options])
    copied = connection.execute(f"copy ({sql}\n) to {literal(path)} ({settings})")
    return int(copied.fetchall()[0][0])


def build_shard(memory_limit_gb: float | None, task: ShardTask) -> tuple[Rows, int]:
    """Return the rows and their number. The file appears whole, so a task can be run again."""
    n_sharing = tasks_on_this_machine.get()
    memory = f"{memory_limit_gb}GB" if memory_limit_gb else f"{memory_allowance(n_sharing)} bytes"
    with replacing(task.output) as draft:
        config: dict[str, Any] = {
            **OFFLINE,
            "threads": duckdb_threads(n_sharing),
            "memory_limit": memory,
            "temp_directory": str(draft.with_name("spill")),
        }
        with duckdb.connect(config=config) as connection:
            for relation, rows in task.parents.items():
                database, schema, _ = relation.split(".")
                connection.execute(
                    f"attach if not exists ':memory:' as {database}; "
                    f"create schema if not exists {database}.{schema}; "
                    f"create view {relation} as {rows.sql}"
                )
            types = column_types(connection, task.sql)
            n_rows = write_parquet(connection, task.sql, draft)
    return Rows([task.output], types), n_rows
