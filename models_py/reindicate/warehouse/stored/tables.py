"""Give a warehouse the stored tables and columns that it lacks."""

from duckdb import DuckDBPyConnection

from reindicate.sql import identifier
from reindicate.warehouse.stored.schema import Columns, source_tables


def create_stored_tables(connection: DuckDBPyConnection) -> None:
    """Nothing is ever dropped. A new column is null in the rows stored before it."""
    tables = {key: columns for key, columns in source_tables().items() if key[0] != "dry_run"}
    extend_tables(connection, tables)


def extend_tables(connection: DuckDBPyConnection, tables: dict[tuple[str, str], Columns]) -> None:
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
