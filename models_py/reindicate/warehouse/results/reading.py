"""Read results.duckdb without blocking, or being blocked by, its other readers."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
from duckdb import DuckDBPyConnection

from reindicate.errors import ReindicateError
from reindicate.sql import OFFLINE, identifier
from reindicate.study import StudyFolder
from reindicate.warehouse.stored import format_1
from reindicate.warehouse.stored.catalog import Table, tables_in
from reindicate.warehouse.stored.formats import FORMAT_TABLE, read_format
from reindicate.warehouse.stored.schema import columns_of, published_models
from reindicate.warehouse.stored.tables import ONE_DRUG, extend_tables

LATEST = "latest_"
IS_LATEST = "run_id in (select run_id from runs where is_latest)"


@contextmanager
def open_results(folder: StudyFolder, run_id: str | None = None) -> Iterator[DuckDBPyConnection]:
    """A connection to a copy of the published results, with the columns of today's format.

    A copy is free of the locks of BI clients, and of any write-ahead log that one left.
    With `run_id`, the `latest_` views show that run.
    """
    if not folder.results.exists():
        raise ReindicateError(f"{folder.results}: no results yet; run `reindicate screen` first")
    advice = "move it away, and the next run publishes every run that the warehouse holds"
    with open_results_file(folder.results, advice) as connection:
        if run_id:
            _make_latest(connection, run_id, folder)
        yield connection


@contextmanager
def open_results_file(path: Path, advice: str) -> Iterator[DuckDBPyConnection]:
    """`advice` says what to do if the file cannot be read."""
    unreadable = ReindicateError(f"{path}: damaged, or not written by reindicate; {advice}")
    with TemporaryDirectory(prefix="reindicate-") as scratch:
        copy = shutil.copyfile(path, Path(scratch) / "results.duckdb")
        try:
            connection = duckdb.connect(copy, config=dict(OFFLINE))
        except duckdb.Error:
            raise unreadable from None
        with connection:
            version = read_format(connection, "main", path)
            if version is None:
                raise unreadable
            connection.execute("pragma disable_checkpoint_on_shutdown")
            _add_new_columns(connection, every_table=version == 1)
            if version == 1:
                format_1.migrate_results(connection)
            yield connection


def _make_latest(connection: DuckDBPyConnection, run_id: str, folder: StudyFolder) -> None:
    found = connection.sql("select is_latest from runs where run_id = ?", params=[run_id]).pl()
    if found.is_empty():
        raise ReindicateError(
            f"{folder.results}: has no run {run_id!r}; take a run_id from its `runs` table"
        )
    if not found.item():
        connection.execute(
            "update runs set is_latest = (run_id = ?), kind = if(kind = ?, 'screen', kind)",
            [run_id, ONE_DRUG],
        )
        # These join the newest runs, so they say nothing of this one.
        for name, table in result_tables(connection).items():
            if not table.has_runs:
                connection.execute(f"delete from {identifier(name)}")


def _add_new_columns(connection: DuckDBPyConnection, every_table: bool) -> None:
    present = result_tables(connection)
    behind = {
        name: columns_of(model)
        for name, model in published_models().items()
        if (columns_of(model).keys() - present[name].types if name in present else every_table)
    }
    if behind:
        extend_tables(connection, {("main", name): columns for name, columns in behind.items()})
        for name, table in result_tables(connection).items():
            view = identifier(LATEST + name)
            connection.execute(f"create or replace view {view} as {latest_view_query(name, table)}")


def result_tables(connection: DuckDBPyConnection) -> dict[str, Table]:
    """The published marts, without their `latest_` views."""
    return {
        name: table
        for name, table in tables_in(connection, "main").items()
        if not name.startswith(LATEST) and name != FORMAT_TABLE
    }


def latest_view_query(relation: str, table: Table) -> str:
    return f"select * from {relation}" + (f" where {IS_LATEST}" if table.has_runs else "")
