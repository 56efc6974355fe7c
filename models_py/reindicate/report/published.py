"""The newest run of each kind in results.duckdb."""

import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import polars as pl
from duckdb import DuckDBPyConnection

from reindicate.report.drug_index import DrugIndex
from reindicate.report.formats import Row


@dataclass(frozen=True)
class Published:
    connection: DuckDBPyConnection
    relations: frozenset[str]
    runs: dict[str, Row]
    """By kind, oldest first."""

    @classmethod
    def read(cls, connection: DuckDBPyConnection) -> "Published":
        names = connection.sql("select table_name from information_schema.tables").fetchall()
        # Formatted in SQL, since a time zone needs pytz or tzdata to reach Python.
        runs = connection.sql(
            "select * exclude (started_at, finished_at),"
            " strftime(finished_at, '%-d %B %Y') as finished_on"
            " from runs where is_latest order by run_number"
        ).pl()
        return cls(
            connection,
            frozenset(name for (name,) in names),
            {run["kind"]: run | {"study": json.loads(run["study"])} for run in runs.to_dicts()},
        )

    @cached_property
    def drugs(self) -> DrugIndex:
        return DrugIndex(self.rows("drug_identities"))

    def frame(self, name: str) -> pl.DataFrame:
        """Without rows or columns if the table is not published."""
        for relation in (f"latest_{name}", name):
            if relation in self.relations:
                return self.connection.table(relation).pl().drop("run_id", strict=False)
        return pl.DataFrame()

    def rows(self, name: str, *order: str) -> list[dict[str, Any]]:
        frame = self.frame(name)
        if order and frame.height:
            frame = frame.sort(order, nulls_last=True)
        return frame.to_dicts()

    def grouped(
        self, name: str, key: tuple[str, ...], *order: str, only: pl.DataFrame | None = None
    ) -> dict[Any, list[Row]]:
        """Rows by the tuple of their `key` columns: all, or those with a key that `only` has."""
        frame = self.frame(name)
        if frame.is_empty():
            return {}
        if only is not None:
            frame = frame.join(only, key, "semi", nulls_equal=True, maintain_order="left")
        groups: dict[Any, Any] = frame.sort([*key, *order], nulls_last=True).rows_by_key(
            key, named=True, include_key=True
        )
        return {(value,): rows for value, rows in groups.items()} if len(key) == 1 else groups
