"""The version of what runs store, in the warehouse and in results.duckdb."""

from pathlib import Path

from duckdb import DuckDBPyConnection

from reindicate.errors import ReindicateError

FORMAT_VERSION = 2
FORMAT_TABLE = "stored_format"


def stamp_format(connection: DuckDBPyConnection, schema: str) -> None:
    connection.execute(
        f"create or replace table {schema}.{FORMAT_TABLE} as select {FORMAT_VERSION} as version"
    )


def read_format(connection: DuckDBPyConnection, schema: str, path: Path) -> int | None:
    """None if the schema was never stamped. A newer format is refused."""
    if not connection.sql(
        "from duckdb_tables() where schema_name = ? and table_name = ?",
        params=[schema, FORMAT_TABLE],
    ).fetchall():
        return None
    [(version,)] = connection.sql(f"select max(version) from {schema}.{FORMAT_TABLE}").fetchall()
    if version is not None and version > FORMAT_VERSION:
        raise ReindicateError(
            f"{path}: written by a newer reindicate (stored format {version}; this one reads up "
            f"to {FORMAT_VERSION}); upgrade reindicate"
        )
    return int(version) if version else None
