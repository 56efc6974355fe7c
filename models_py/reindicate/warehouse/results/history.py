"""Bring back runs that results.duckdb has and the warehouse has lost."""

from collections.abc import Iterator
from contextlib import contextmanager

from duckdb import DuckDBPyConnection

from reindicate.sql import transaction
from reindicate.study import StudyFolder
from reindicate.warehouse.connection import connect
from reindicate.warehouse.results.reading import open_results, result_tables
from reindicate.warehouse.stored.schema import stored_results
from reindicate.warehouse.stored.tables import create_stored_tables, every_run


@contextmanager
def open_history(folder: StudyFolder) -> Iterator[DuckDBPyConnection]:
    """A connection to the warehouse, once it holds every run that was published."""
    with connect(folder) as connection:
        with transaction(connection):
            create_stored_tables(connection)
        if folder.results.exists():
            with open_results(folder) as results, transaction(connection):
                _restore(connection, results)
        yield connection


def _restore(connection: DuckDBPyConnection, results: DuckDBPyConnection) -> None:
    held = connection.sql(f"select run_id from {every_run('runs')}").fetchall()
    lost = set(results.sql("select run_id from runs").fetchall()) - set(held)
    if not lost:
        return
    for name in result_tables(results).keys() & stored_results():
        rows = results.sql(
            f"from {name} where run_id in ?", params=[[run_id for (run_id,) in lost]]
        ).to_arrow_table()
        connection.register("published_rows", rows)
        connection.execute(f"insert into restored.{name} by name from published_rows")
