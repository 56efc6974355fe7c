"""What every user of DuckDB shares: staying offline, quoting, limits, all-or-nothing writes."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from duckdb import DuckDBPyConnection

OFFLINE = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}


def literal(text: object) -> str:
    return "'" + str(text).replace("'", "''") + "'"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def memory_limit_bytes(connection: DuckDBPyConnection) -> int:
    limit = connection.sql("select parse_formatted_bytes(current_setting('memory_limit'))")
    return int(limit.fetchall()[0][0])


@contextmanager
def attached(connection: DuckDBPyConnection, path: Path, name: str, options: str) -> Iterator[None]:
    connection.execute(f"attach {literal(path)} as {name} ({options})")
    try:
        yield
    finally:
        connection.execute(f"detach {name}")


@contextmanager
def transaction(connection: DuckDBPyConnection) -> Iterator[None]:
    connection.begin()
    try:
        yield
    except BaseException:
        connection.rollback()
        raise
    connection.commit()
