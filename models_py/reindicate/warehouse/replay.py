"""Execute a recording's statements, those that do not need each other side by side."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import groupby
from operator import attrgetter

import duckdb
from duckdb import DuckDBPyConnection

from reindicate.sql import identifier, memory_limit_bytes, transaction
from reindicate.study import StudyFolder
from reindicate.warehouse.connection import ReplacedSpace
from reindicate.warehouse.recordings import Statement

# Most statements are small, and spend their time being planned on one core.
SIDE_BY_SIDE = 2


class StatementError(Exception):
    """Names the statement, and gives DuckDB's message, which may quote data."""


def replay(
    connection: DuckDBPyConnection, statements: Sequence[Statement], folder: StudyFolder
) -> None:
    _make_room(connection, statements)
    space, depth = ReplacedSpace(folder), attrgetter("depth")
    memory_bytes = memory_limit_bytes(connection)
    for _, independent in groupby(sorted(statements, key=depth), depth):
        space.free_if_large(connection)
        # On data that outgrow the memory limit, each statement needs all of it.
        at_once = SIDE_BY_SIDE if folder.warehouse.stat().st_size < memory_bytes else 1
        _execute_together(connection, list(independent), at_once)


def _make_room(connection: DuckDBPyConnection, statements: Sequence[Statement]) -> None:
    """Create the schemas, and drop any table that is to become a view, or view a table."""
    present = connection.sql(
        "select table_schema, table_name, if(table_type = 'VIEW', 'view', 'table') "
        "from information_schema.tables where table_catalog = current_database()"
    ).fetchall()
    kinds = {(each.schema, each.relation): each.kind for each in statements if each.kind}
    for schema in {schema for schema, _ in kinds}:
        connection.execute(f"create schema if not exists {identifier(schema)}")
    for schema, relation, kind in present:
        if kinds.get((schema, relation), kind) != kind:
            connection.execute(f"drop {kind} {identifier(schema)}.{identifier(relation)}")


def _execute_together(
    connection: DuckDBPyConnection, statements: Sequence[Statement], at_once: int
) -> None:
    """Of several failures the first in order is raised, so the message is always the same."""
    with ExitStack() as resources:
        cursors = [resources.enter_context(connection.cursor()) for _ in statements]
        threads = resources.enter_context(ThreadPoolExecutor(at_once))
        try:
            list(threads.map(_execute, cursors, statements))
        except BaseException:
            for cursor in cursors:
                cursor.interrupt()
            raise


def _execute(cursor: DuckDBPyConnection, statement: Statement) -> None:
    try:
        with transaction(cursor):
            cursor.execute(statement.sql)
    except duckdb.Error as error:
        raise StatementError(f"{statement.name}: \n{error}") from None
