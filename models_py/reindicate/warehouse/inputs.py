"""Load everything that the dbt models read, in one transaction."""

import hashlib

import duckdb

from reindicate.ingest import load_raw_tables
from reindicate.runners import Runner
from reindicate.sql import identifier, transaction
from reindicate.study import Study, StudyFolder
from reindicate.warehouse.connection import limit_memory
from reindicate.warehouse.project import DBT_PACKAGE
from reindicate.warehouse.stored import create_stored_tables
from reindicate.warehouse.study_tables import load_study_tables

COHORT_LAYERS = ("staging", "cleaning", "omop", "quality", "cohorts")
SCHEMAS = ("raw", "study")


def load_inputs(
    connection: duckdb.DuckDBPyConnection,
    study: Study,
    folder: StudyFolder,
    read_claims: bool,
    cluster: Runner | None = None,
) -> str:
    """Return the inputs' fingerprint. After an error the warehouse is as it was before."""
    limit_memory(connection, study.source)
    with transaction(connection):
        for schema in SCHEMAS:
            connection.execute(f"create schema if not exists {schema}")
        load_study_tables(connection, study, folder)
        load_raw_tables(connection, study, folder, DBT_PACKAGE, read_claims, cluster)
        create_stored_tables(connection)
        connection.execute(
            "create table if not exists raw.build (fingerprint varchar, is_complete boolean)"
        )
        fingerprint = _fingerprint(connection, folder)
        connection.execute("delete from raw.build where fingerprint != ?", [fingerprint])
        connection.execute(
            "insert into raw.build select ?, false where not exists (from raw.build)", [fingerprint]
        )
    return fingerprint


def _fingerprint(connection: duckdb.DuckDBPyConnection, folder: StudyFolder) -> str:
    """Of all that cohorts depend on: the files read, the `study` schema and the models' SQL."""
    digest = hashlib.sha256()
    files = connection.sql(
        "select signature from raw.files where role != 'ignored' order by 1"
    ).fetchall()
    digest.update(repr(files).encode())
    settings = connection.sql(
        "select table_name from duckdb_tables() "
        "where schema_name = 'study' and database_name = current_database() order by 1"
    ).fetchall()
    for table in [f"study.{identifier(name)}" for (name,) in settings]:
        rows = connection.sql(f"select each_row::varchar from {table} as each_row order by 1")
        digest.update(repr((table, rows.fetchall())).encode())
    code = [DBT_PACKAGE / "macros", *(DBT_PACKAGE / "models" / layer for layer in COHORT_LAYERS)]
    for root in [*code, folder.root / "models", folder.root / "macros"]:
        for path in sorted(root.rglob("*.sql")):
            digest.update(path.read_bytes())
    return digest.hexdigest()[:16]
