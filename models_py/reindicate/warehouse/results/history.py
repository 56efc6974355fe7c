"""Bring back runs that results.duckdb has and the warehouse has lost."""

from duckdb import DuckDBPyConnection

from reindicate.sql import attached, identifier, transaction
from reindicate.study import StudyFolder
from reindicate.warehouse.results.catalog import Table, tables_in
from reindicate.warehouse.results.reading import published_copy, result_tables


def restore_history(connection: DuckDBPyConnection, folder: StudyFolder) -> None:
    """Their rows are kept in `restored` exactly as published, and so are never suppressed twice."""
    if not folder.results.exists():
        return
    with published_copy(folder) as copy, attached(connection, copy, "earlier", "read_only"):
        missing = connection.sql(
            "select run_id from earlier.runs except select run_id from estimates.runs"
        ).fetchall()
        if not missing:
            return
        run_ids = [run_id for (run_id,) in missing]
        stored = tables_in(connection, "estimates")
        with transaction(connection):
            connection.execute("create schema if not exists restored")
            restored = tables_in(connection, "restored")
            for name, table in result_tables(connection, "earlier").items():
                if not table.has_runs:
                    continue
                quoted = identifier(name)
                rows = f"from earlier.{quoted} where run_id in (select unnest($runs))"
                before = f"union all by name from restored.{quoted}" if name in restored else ""
                connection.execute(
                    f"create or replace table restored.{quoted} as {rows} {before}",
                    {"runs": run_ids},
                )
                if name in stored:
                    columns = _shared_columns(table, stored[name])
                    connection.execute(
                        f"insert into estimates.{quoted} by name select {columns} {rows}",
                        {"runs": run_ids},
                    )


def _shared_columns(published: Table, stored: Table) -> str:
    return ", ".join(
        identifier(column)
        for column, data_type in stored.types.items()
        if published.types.get(column) == data_type
    )
