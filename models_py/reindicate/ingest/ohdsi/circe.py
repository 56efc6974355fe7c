"""Run ATLAS cohort definitions with Circe, in a scratch database that holds just what they read."""

import re
from collections.abc import Sequence
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import pyarrow as pa

from reindicate.errors import ReindicateError, require_extra
from reindicate.ingest.delivery import Part
from reindicate.ingest.files.scans import scratch_folder
from reindicate.ingest.layouts import RawColumn, RawTable
from reindicate.ingest.manifest import create_tables
from reindicate.ingest.ohdsi.definitions import Definition
from reindicate.ingest.ohdsi.descendants import DESCENDANTS
from reindicate.ingest.ohdsi.tables import SourceTables
from reindicate.ingest.reading import read_part
from reindicate.sql import OFFLINE

VOCABULARY = ("concept", "concept_ancestor", "concept_relationship")
KINDS = {"INTEGER": "integer", "BIGINT": "id", "DOUBLE": "number", "DATE": "date"}
_MAPPED = """
    select concept_id_1, concept_id_2, relationship_id, null::varchar as invalid_reason
    from raw.concept_relationship
    where relationship_id = 'Maps to' and concept_id_2 in (select unnest($ids::bigint[]))
"""


class Circe:
    """The scratch database is made when the first definition is run, and serves all of them."""

    def __init__(
        self,
        warehouse: duckdb.DuckDBPyConnection,
        definitions: Sequence[Definition],
        source: SourceTables,
        date_format: str | None,
        resources: ExitStack,
    ) -> None:
        self._warehouse = warehouse
        self._definitions = definitions
        self._source = source
        self._date_format = date_format
        self._resources = resources

    @cached_property
    def stamp(self) -> object:
        """Changes with any table that a definition reads, and with the vocabulary."""
        loaded = "select signature from raw.files where source_table ^@ 'concept' order by all"
        tables = [(part.name, part.stamp) for _, parts in self._tables for part in parts]
        return tables, self._warehouse.sql(loaded).fetchall()

    def starts(self, definition: Definition) -> pa.Table:
        return _cohort_starts(self._cdm, definition, self._queries[definition.path])

    @cached_property
    def _queries(self) -> dict[Path, str]:
        return {definition.path: _cohort_sql(definition) for definition in self._definitions}

    @cached_property
    def _tables(self) -> list[tuple[RawTable, list[Part]]]:
        needed = _tables_read(" ".join(self._queries.values()))
        return [(table, self._source.parts(table)) for table in needed]

    @cached_property
    def _cdm(self) -> duckdb.DuckDBPyConnection:
        [(memory,)] = self._warehouse.sql("select current_setting('memory_limit')").fetchall()
        scratch = TemporaryDirectory(dir=scratch_folder(self._warehouse))
        folder = self._resources.enter_context(scratch)
        config = {**OFFLINE, "memory_limit": memory, "temp_directory": folder}
        cdm = self._resources.enter_context(duckdb.connect(Path(folder, "cdm.db"), config=config))
        cdm.execute("set enable_progress_bar = false; create schema raw")
        create_tables(cdm, [table for table, _ in self._tables])
        for table, parts in self._tables:
            for part in parts:
                read_part(cdm, part, table, 0, self._date_format)
        named = set().union(*(definition.concept_ids() for definition in self._definitions))
        _copy_vocabulary(self._warehouse, cdm, named)
        # Circe splices a definition's text into its SQL, which must then reach no file.
        cdm.execute("set enable_external_access = false; set lock_configuration = true")
        return cdm


def _cohort_sql(definition: Definition) -> str:
    require_extra("atlas", "duckcdm")
    from duckcdm import circe, sqlrender

    try:
        query = circe.build_cohort_query(
            definition.expression,
            cdm_schema="raw",
            vocabulary_schema="raw",
            target_table="main.cohort",
            cohort_id=1,
        )
        return str(sqlrender.translate(sqlrender.render(query), "duckdb"))
    except (circe.CirceError, sqlrender.JavaError, ValueError, TypeError, AttributeError) as error:
        cause = " ".join(str(error).split())[:200]
        raise ReindicateError(
            f"{definition.path}: Circe cannot read it ({cause}); export it again from ATLAS"
        ) from None


def _tables_read(sql: str) -> list[RawTable]:
    """The CDM's tables that the SQL names, each with the columns that it names."""
    from duckcdm.omop import cdm_fields

    words = set(re.findall(r"\w+", sql.lower()))
    named = set(re.findall(r"\braw\.(\w+)", sql.lower())) - set(VOCABULARY)
    return [
        RawTable(name, name, tuple(_column(*field) for field in fields if field[0] in words))
        for name, fields in cdm_fields().items()
        if name in named
    ]


def _column(name: str, sql_type: str) -> RawColumn:
    is_key = name.endswith("_id") and "concept" not in name and sql_type != "VARCHAR"
    kind = "id" if is_key else KINDS.get(sql_type, "text")
    spellings = (name, f"{name}time") if kind == "date" else (name,)
    return RawColumn(name, kind, spellings, is_required=name == "person_id")


def _cohort_starts(cdm: duckdb.DuckDBPyConnection, definition: Definition, sql: str) -> pa.Table:
    """`person_id` and `start_date` of each entry."""
    for era in re.findall(r"\braw\.(\w+_era)\b", sql.lower()):
        if not cdm.sql(f"from raw.{era} limit 1").fetchall():
            raise ReindicateError(
                f"{definition.path}: uses the table {era}, which the source lacks or left empty; "
                "add it, or define the cohort on occurrences"
            )
    cdm.begin()
    try:
        cdm.execute(
            "create table cohort (cohort_definition_id integer, subject_id bigint, "
            f"cohort_start_date date, cohort_end_date date); {sql}"
        )
        starts = "select subject_id as person_id, cohort_start_date as start_date from cohort"
        return cdm.sql(starts).to_arrow_table()
    except duckdb.Error as error:
        # DuckDB's own words may quote a value.
        raise ReindicateError(
            f"{definition.path}: its SQL failed with DuckDB's {type(error).__name__}; build the "
            "cohort with OHDSI's tools, and name it under `cohort`"
        ) from None
    finally:
        cdm.rollback()


def _copy_vocabulary(
    warehouse: duckdb.DuckDBPyConnection, cdm: duckdb.DuckDBPyConnection, named: set[int]
) -> None:
    """Only the named concepts, their descendants and what maps to them."""
    ancestry = warehouse.sql(DESCENDANTS, params={"ids": sorted(named)}).to_arrow_table()
    reached = ancestry["descendant_concept_id"].to_pylist()
    cdm.register("ancestry", ancestry)
    cdm.register("mapped", warehouse.sql(_MAPPED, params={"ids": reached}).to_arrow_table())
    cdm.execute(
        """create table raw.concept_ancestor as from ancestry;
        create table raw.concept_relationship as from mapped;
        create table raw.concept as
        select distinct descendant_concept_id as concept_id, null::varchar as invalid_reason
        from ancestry"""
    )
