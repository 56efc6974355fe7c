"""Result rows as polars frames, with the declared columns and types."""

from collections.abc import Iterable, Mapping
from typing import Any

import polars as pl

from reindicate.warehouse.stored.schema import UNSTORED_SOURCES, Columns, source_tables

POLARS_TYPES: dict[str, type[pl.DataType]] = {
    "varchar": pl.String,
    "boolean": pl.Boolean,
    "integer": pl.Int32,
    "bigint": pl.Int64,
    "double": pl.Float64,
    "timestamp": pl.Datetime,
}
FINITE = pl.when(pl.col(pl.Float64).is_finite()).then(pl.col(pl.Float64))


def declared_columns(table: str) -> Columns:
    """The columns that a producer may fill. `run_id` is added when the run is stored."""
    tables = source_tables()
    schema = next((each for each in UNSTORED_SOURCES if (each, table) in tables), "estimates")
    columns = tables[schema, table]
    return {name: column for name, column in columns.items() if name != "run_id"}


def frame_schema(table: str) -> dict[str, type[pl.DataType]]:
    columns = declared_columns(table)
    return {name: POLARS_TYPES[column["data_type"]] for name, column in columns.items()}


def require_declared(table: str, columns: Iterable[str]) -> None:
    if undeclared := sorted(set(columns) - frame_schema(table).keys()):
        raise KeyError(f"the dbt YAML of {table} declares no stored column {', '.join(undeclared)}")


def result_frame(table: str, rows: Iterable[Mapping[str, Any]] = ()) -> pl.DataFrame:
    """Absent and non-finite values become null. An undeclared key raises `KeyError`."""
    rows = list(rows)
    require_declared(table, set().union(*rows))
    return pl.DataFrame(rows, schema=frame_schema(table), strict=False).with_columns(FINITE)
