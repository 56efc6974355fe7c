"""Read results.duckdb without blocking, or being blocked by, its other readers."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
from duckdb import DuckDBPyConnection

from reindicate.errors import ReindicateError
from reindicate.sql import OFFLINE
from reindicate.study import StudyFolder
from reindicate.warehouse.results.catalog import Table, tables_in
from reindicate.warehouse.results.stored_format import FORMAT_TABLE, check_format

LATEST = "latest_"
IS_LATEST = "run_id in (select run_id from runs where is_latest)"


@contextmanager
def published_copy(folder: StudyFolder) -> Iterator[Path]:
    """A copy is free of the locks of BI clients, and of any write-ahead log that one left."""
    if not folder.results.exists():
        raise ReindicateError(f"{folder.results}: no results yet; run `reindicate screen` first")
    with TemporaryDirectory(prefix="reindicate-") as scratch:
        yield Path(shutil.copyfile(folder.results, Path(scratch) / folder.results.name))


@contextmanager
def open_results(folder: StudyFolder) -> Iterator[DuckDBPyConnection]:
    """A read-only connection to the published results, as they are now."""
    unreadable = ReindicateError(
        f"{folder.results}: damaged, or not written by reindicate; move it away, and the next run "
        "publishes every run that the warehouse holds"
    )
    with published_copy(folder) as copy:
        try:
            connection = duckdb.connect(copy, read_only=True, config=dict(OFFLINE))
        except duckdb.Error:
            raise unreadable from None
        with connection:
            if not check_format(connection, "main", folder.results):
                raise unreadable
            yield connection


def result_tables(connection: DuckDBPyConnection, database: str | None = None) -> dict[str, Table]:
    """The published marts, without their `latest_` views."""
    return {
        name: table
        for name, table in tables_in(connection, "main", database).items()
        if not name.startswith(LATEST) and name != FORMAT_TABLE
    }


def latest_view_query(relation: str, table: Table) -> str:
    return f"select * from {relation}" + (f" where {IS_LATEST}" if table.has_runs else "")
