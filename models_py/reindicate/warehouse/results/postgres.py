"""Send the published tables to PostgreSQL, in one transaction."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from duckdb import DuckDBPyConnection

from reindicate.errors import ReindicateError
from reindicate.postgres import connect_postgres
from reindicate.sql import identifier
from reindicate.study import StudyFolder
from reindicate.study.publish import Postgres
from reindicate.warehouse.results.reading import (
    LATEST,
    latest_view_query,
    open_results,
    result_tables,
)
from reindicate.warehouse.stored.catalog import Table
from reindicate.warehouse.stored.schema import published_models

if TYPE_CHECKING:
    from adbc_driver_manager.dbapi import Connection, Cursor


def connect_target(target: Postgres) -> "Connection":
    return connect_postgres(target.url_variable, "publish.postgres")


def publish_postgres(folder: StudyFolder, target: Postgres) -> None:
    """Make the schema's rows those of results.duckdb. Its tables stay, with grants and views."""
    with open_results(folder) as results, _transaction(target) as cursor:
        _send(results, cursor, target.schema_name)


def remove_from_postgres(target: Postgres, run_id: str) -> None:
    with _transaction(target) as cursor:
        present = _columns_by_table(cursor, target.schema_name)
        for name in present.keys() & published_models().keys():
            if "run_id" in present[name]:
                table = f"{identifier(target.schema_name)}.{identifier(name)}"
                cursor.execute(f"delete from {table} where run_id = $1", [run_id])


@contextmanager
def _transaction(target: Postgres) -> Iterator["Cursor"]:
    with connect_target(target) as server, server.cursor() as cursor:
        try:
            cursor.execute("select pg_advisory_xact_lock(hashtext($1))::text", [target.schema_name])
            yield cursor
            server.commit()
        except server.Error as error:
            raise ReindicateError(
                f"PostgreSQL: nothing was sent ({str(error).splitlines()[0]}); "
                "correct that, then run `reindicate export --postgres`"
            ) from None


def _send(results: DuckDBPyConnection, cursor: "Cursor", schema: str) -> None:
    # Asking first spares the user the right to create schemas.
    if not cursor.execute("select 1 from pg_namespace where nspname = $1", [schema]).fetchall():
        cursor.execute(f"create schema {identifier(schema)}")
    cursor.execute(f"set local search_path to {identifier(schema)}")
    cursor.execute("set local standard_conforming_strings to on")
    present = _columns_by_table(cursor, schema)
    _require_own_schema(results, cursor, schema, present)
    tables = result_tables(results)
    for name, table in ({"runs": tables["runs"]} | tables).items():
        quoted = identifier(name)
        if name in present:
            _add_columns(cursor, quoted, table, present[name])
            # Unlike truncating, this neither waits for readers nor shows them an empty table.
            cursor.execute(f"delete from {quoted}")
        rows = results.sql(f"from {quoted}").to_arrow_table()
        cursor.adbc_ingest(
            name, rows, "append" if name in present else "create", db_schema_name=schema
        )
        if not set(table.types) <= present.get(name, set()):
            latest = identifier(LATEST + name)
            cursor.execute(f"create or replace view {latest} as {latest_view_query(quoted, table)}")
            for comment in table.comment_statements(quoted):
                cursor.execute(comment)


def _columns_by_table(cursor: "Cursor", schema: str) -> dict[str, set[str]]:
    cursor.execute(
        "select table_name::text, array_agg(column_name::text) from information_schema.columns "
        "where table_schema = $1 group by table_name",
        [schema],
    )
    return {name: set(columns) for name, columns in cursor.fetchall()}


def _require_own_schema(
    results: DuckDBPyConnection, cursor: "Cursor", schema: str, present: dict[str, set[str]]
) -> None:
    """Sending replaces every row, so another study's would be lost."""
    is_ours = "is_latest" in present.get("runs", ())
    rows = cursor.execute("select run_id from runs").fetchall() if is_ours else []
    if set(rows) - set(results.sql("select run_id from runs").fetchall()) or (
        not is_ours and present.keys() & result_tables(results).keys()
    ):
        raise ReindicateError(
            f"PostgreSQL: schema {schema!r} holds tables or runs that are not this study's; "
            "name another in publish.postgres.schema_name"
        )


def _add_columns(cursor: "Cursor", relation: str, table: Table, present: set[str]) -> None:
    for column, data_type in table.types.items():
        if column not in present:
            postgres_type = data_type.replace("DOUBLE", "DOUBLE PRECISION")
            cursor.execute(f"alter table {relation} add {identifier(column)} {postgres_type}")
