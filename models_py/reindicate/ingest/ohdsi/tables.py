"""Any table of an OMOP source, with more columns than the raw tables keep."""

import re
from collections.abc import Sequence
from typing import Protocol

import duckdb

from reindicate.ingest.delivery import Part
from reindicate.ingest.layouts import RawTable
from reindicate.ingest.recognition import NOT_NEEDED, is_named


class SourceTables(Protocol):
    def parts(self, table: RawTable, schema: str | None = None) -> list[Part]:
        """What holds the table's rows. It is empty if the source lacks the table."""


class FileTables:
    """The tables of a delivery that has been loaded, whose record says what each file holds."""

    def __init__(self, connection: duckdb.DuckDBPyConnection, parts: Sequence[Part]) -> None:
        listed = connection.sql("select name, coalesce(source_table, why_not_read) from raw.files")
        fates = dict(listed.fetchall())
        self._parts = [(part, fates[part.name]) for part in parts]

    def parts(self, table: RawTable, schema: str | None = None) -> list[Part]:
        def is_wanted(part: Part, fate: str) -> bool:
            if part.relation:
                own_schema, name = (each.lower() for each in part.relation)
                return schema in (None, own_schema) and bool(re.fullmatch(table.files, name))
            is_so_named = any(is_named(table.files, label) for label in part.labels)
            return fate == f"omop_{table.name}" or (fate == NOT_NEEDED and is_so_named)

        return [part for part, fate in self._parts if is_wanted(part, fate)]
