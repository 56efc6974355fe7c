"""The study's runs: restoring those that only results.duckdb has, listing and removing them."""

from collections.abc import Iterator
from contextlib import contextmanager

import polars as pl
from duckdb import DuckDBPyConnection

from reindicate.errors import ReindicateError
from reindicate.sql import transaction
from reindicate.study import StudyFolder
from reindicate.warehouse.connection import connect
from reindicate.warehouse.results.reading import open_results, result_tables
from reindicate.warehouse.stored.schema import stored_results
from reindicate.warehouse.stored.tables import COMBINE, create_stored_tables, every_run


@contextmanager
def open_history(folder: StudyFolder) -> Iterator[DuckDBPyConnection]:
    """A connection to the warehouse, once it holds every run that was published."""
    with connect(folder) as connection:
        with transaction(connection):
            create_stored_tables(connection)
        if folder.results.exists():
            with open_results(folder) as results, transaction(connection):
                if results.sql("from runs where kind = ?", params=[COMBINE]).fetchall():
                    raise ReindicateError(
                        f"{folder.results}: was written by `combine`; move it away"
                    )
                _restore(connection, results)
        yield connection


def list_runs(folder: StudyFolder) -> pl.DataFrame:
    """Oldest first. The warehouse, which a run may have open, is only the fallback."""
    is_published = folder.results.exists() or not folder.warehouse.exists()
    with open_results(folder) if is_published else open_history(folder) as connection:
        runs = "runs" if is_published else every_run("runs")
        return connection.sql(f"from {runs} order by run_number").pl()


def require_run(folder: StudyFolder, run_id: str) -> None:
    """A run whose removal was cut short still counts, so that it can be removed again."""
    if folder.results.exists() or folder.warehouse.exists():
        with open_history(folder) as connection:
            if (run_id,) in _known_runs(connection):
                return
    raise ReindicateError(f"{folder.root}: has no run {run_id!r}; `reindicate runs` lists them")


def delete_run(folder: StudyFolder, run_id: str) -> None:
    """From the warehouse. It leaves results.duckdb when that is next published."""
    with open_history(folder) as connection, transaction(connection):
        connection.execute("insert into publishing.removed_runs values (?)", [run_id])
        for name in stored_results():
            for schema in ("estimates", "restored"):
                connection.execute(f"delete from {schema}.{name} where run_id = ?", [run_id])


def _known_runs(connection: DuckDBPyConnection) -> set[tuple[str]]:
    known = f"select run_id from {every_run('runs')} union from publishing.removed_runs"
    return set(connection.sql(known).fetchall())


def _restore(connection: DuckDBPyConnection, results: DuckDBPyConnection) -> None:
    lost = set(results.sql("select run_id from runs").fetchall()) - _known_runs(connection)
    if not lost:
        return
    for name in result_tables(results).keys() & stored_results():
        rows = results.sql(
            f"from {name} where run_id in ?", params=[[run_id for (run_id,) in lost]]
        ).to_arrow_table()
        connection.register("published_rows", rows)
        connection.execute(f"insert into restored.{name} by name from published_rows")
