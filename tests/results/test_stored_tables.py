"""The dbt YAML alone says what a run may store."""

import duckdb
import pytest

from reindicate.warehouse.stored import create_stored_tables, frame_schema, result_frame


def test_an_undeclared_key_raises_wherever_it_first_occurs():
    with pytest.raises(KeyError, match="risk_curves declares no stored column risc"):
        result_frame("risk_curves", [{"risk": 0.1}] * 200 + [{"risc": 0.1}])


def test_a_warehouse_gains_the_tables_and_columns_that_it_lacks_and_keeps_its_rows():
    with duckdb.connect() as connection:
        connection.execute("create schema estimates")
        connection.execute("create table estimates.risk_curves as select 'old' as run_id")
        create_stored_tables(connection)
        for name in ("risk_curves", "drug_map"):
            stored = connection.sql(f"select * exclude (run_id) from estimates.{name}").pl()
            assert dict(stored.schema) == frame_schema(name)
        assert connection.sql("select run_id, risk from estimates.risk_curves").fetchall() == [
            ("old", None)
        ]
