"""A screen's tables are declared twice: as frames in Python, and for dbt in SQL."""

import duckdb
import pytest

from reindicate.protocols.new_user.tables import TABLES
from reindicate.warehouse.project import DBT_PACKAGE


@pytest.fixture(scope="module")
def declared():
    with duckdb.connect() as connection:
        connection.execute("create schema estimates")
        for name in ("estimates", "paper"):
            connection.execute((DBT_PACKAGE / "sources" / f"{name}.sql").read_text())
        yield connection


@pytest.mark.parametrize("name", TABLES)
def test_sql_declares_the_frames_columns_and_types(declared, name):
    # Storing a frame would cast it to the declared types, and round without a word.
    stored = declared.sql(f"select * exclude (run_id) from estimates.{name}").pl()
    assert dict(stored.schema) == TABLES[name]
