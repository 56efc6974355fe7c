"""Have a cluster's workers read and type files, each into Parquet that is then copied in."""

import glob
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb
from duckdb import DuckDBPyConnection

from reindicate.atomic import replacing
from reindicate.errors import ReindicateError
from reindicate.ingest.delivery import Part
from reindicate.ingest.layouts import RawTable
from reindicate.ingest.manifest import Entry, create_tables
from reindicate.runners import Runner, available_cores, tasks_on_this_machine
from reindicate.sql import OFFLINE, identifier, literal, memory_limit_bytes

# Loads parts into the connection's raw tables, under consecutive ids from a file_id.
PartLoader = Callable[[DuckDBPyConnection, Sequence[Part], int], Iterator[Entry]]


@dataclass(frozen=True)
class Workers:
    runner: Runner
    scratch: Path
    """A private folder that every worker reaches."""


@dataclass(frozen=True)
class Reading:
    load_parts: PartLoader
    tables: Sequence[RawTable]
    memory_bytes: int


def read_by_workers(
    connection: DuckDBPyConnection,
    workers: Workers,
    load_parts: PartLoader,
    tables: Sequence[RawTable],
    parts: Sequence[Part],
    first_file_id: int,
) -> Iterator[Entry]:
    """Copy the parts in under consecutive ids, and yield the manifest's entry for each."""
    reading = Reading(load_parts, tables, memory_limit_bytes(connection))
    # After an error, a worker may still be writing there.
    with TemporaryDirectory(dir=workers.scratch, ignore_cleanup_errors=True) as directory:
        typed = [Path(directory, f"{place}.parquet") for place in range(len(parts))]
        entries = workers.runner(read_file, reading, list(zip(parts, typed, strict=True)))
        for file_id, (entry, file) in enumerate(zip(entries, typed, strict=True), first_file_id):
            if entry.source_table:
                connection.execute(
                    f"insert into raw.{identifier(entry.source_table)} select $file_id, * "
                    "from read_parquet($file, hive_partitioning = false)",
                    {"file_id": file_id, "file": glob.escape(str(file))},
                )
                file.unlink()
            yield entry


def read_file(reading: Reading, task: tuple[Part, Path]) -> Entry:
    """On a worker. The file appears whole, so the task can be run again."""
    part, typed = task
    if not (part.passed_over or part.path.exists()):
        raise ReindicateError(
            f"{part.path}: a Dask worker cannot see it; keep the claims and the vocabulary on "
            "storage that workers mount at the same path"
        )
    n_sharing = tasks_on_this_machine.get()
    with TemporaryDirectory(dir=typed.parent) as spill:
        config: dict[str, Any] = {
            **OFFLINE,
            "threads": max(available_cores() // n_sharing, 1),
            "temp_directory": spill,
        }
        with duckdb.connect(config=config) as connection:
            own_share = memory_limit_bytes(connection) // n_sharing
            connection.execute(f"set memory_limit = '{min(own_share, reading.memory_bytes)} bytes'")
            connection.execute("create schema raw")
            create_tables(connection, reading.tables)
            [entry] = reading.load_parts(connection, [part], 0)
            if entry.source_table:
                _save(connection, entry.source_table, typed)
    return entry


def _save(connection: DuckDBPyConnection, table: str, path: Path) -> None:
    rows = f"select * exclude (file_id) from raw.{identifier(table)}"
    with replacing(path) as draft:
        connection.execute(f"copy ({rows}) to {literal(draft)} (format parquet, compression lz4)")
        draft.chmod(0o600)
