"""The version of what runs store, in the warehouse and in results.duckdb."""

from pathlib import Path

from duckdb import CatalogException, DuckDBPyConnection

from reindicate.errors import ReindicateError

FORMAT_VERSION = 1
FORMAT_TABLE = "stored_format"


def stamp_format(connection: DuckDBPyConnection, schema: str) -> None:
    connection.execute(
        f"create or replace table {schema}.{FORMAT_TABLE} as select {FORMAT_VERSION} as version"
    )


def check_format(connection: DuckDBPyConnection, schema: str, path: Path) -> bool:
    """Refuse a newer format. False if nothing was ever stored in the schema."""
    try:
        [(version,)] = connection.sql(
            f"select max(version) from {schema}.{FORMAT_TABLE}"
        ).fetchall()
    except CatalogException:
        return False
    if version is not None and version > FORMAT_VERSION:
        raise ReindicateError(
            f"{path}: written by a newer reindicate (stored format {version}; this one reads up "
            f"to {FORMAT_VERSION}); upgrade reindicate"
        )
    return True
