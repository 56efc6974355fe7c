"""Give a warehouse the stored tables and columns that it lacks."""

from pathlib import Path

from duckdb import DuckDBPyConnection

from reindicate.sql import identifier
from reindicate.warehouse.stored import format_1
from reindicate.warehouse.stored.catalog import tables_in
from reindicate.warehouse.stored.formats import FORMAT_VERSION, read_format, stamp_format
from reindicate.warehouse.stored.schema import (
    UNSTORED_SOURCES,
    Columns,
    columns_of,
    published_models,
    source_tables,
    stored_results,
)

# This kind of run fills a screen's tables, but never takes the place of the latest screen.
ONE_DRUG = "one_drug"
COMBINE = "combine"


def create_stored_tables(connection: DuckDBPyConnection) -> None:
    """A new column is null in the rows stored before it. An older format is migrated.

    `estimates` holds what runs stored. `restored` holds, as they were published, the runs that only
    a results.duckdb still had.
    """
    [(path,)] = connection.sql(
        "select path from duckdb_databases() where database_name = current_database()"
    ).fetchall()
    version = read_format(connection, "estimates", Path(path or ""))
    is_format_1 = version in (None, 1) and "runs" in tables_in(connection, "estimates")
    tables = {
        key: columns for key, columns in source_tables().items() if key[0] not in UNSTORED_SOURCES
    }
    restored = {
        ("restored", name): columns_of(published_models()[name]) for name in stored_results()
    }
    extend_tables(connection, tables | restored)
    if is_format_1:
        format_1.migrate_warehouse(connection)
    if version != FORMAT_VERSION:
        stamp_format(connection, "estimates")


def every_run(table: str) -> str:
    """SQL for a result table's stored and restored rows."""
    return f"(from estimates.{table} union all by name from restored.{table})"


def latest_run(table: str) -> str:
    """SQL for its rows from the newest run of their kind."""
    runs = f"{every_run('runs')} where kind != '{ONE_DRUG}'"
    newest = f"select arg_max(run_id, run_number) from {runs} group by kind"
    return f"(from {every_run(table)} where run_id in ({newest}))"


def extend_tables(connection: DuckDBPyConnection, tables: dict[tuple[str, str], Columns]) -> None:
    """`tables` has the columns that each should have, by schema and name."""
    rows = connection.sql(
        "select schema_name, table_name, list(column_name) from duckdb_columns() "
        "where database_name = current_database() and not internal group by all"
    ).fetchall()
    present = {(schema, table): columns for schema, table, columns in rows}
    for (schema, table), columns in tables.items():
        missing = [
            f"{identifier(name)} {column['data_type']}"
            for name, column in columns.items()
            if name not in present.get((schema, table), ())
        ]
        if (schema, table) in present:
            for definition in missing:
                connection.execute(f"alter table {schema}.{table} add {definition}")
        elif missing:
            connection.execute(f"create schema if not exists {schema}")
            connection.execute(f"create table {schema}.{table} ({', '.join(missing)})")
