"""A cohort that is already built: OMOP's `cohort` table, in the source or as a file."""

import re
from collections.abc import Sequence
from pathlib import Path

import duckdb
import pyarrow as pa

from reindicate.errors import ReindicateError
from reindicate.ingest.delivery import Part, find_parts
from reindicate.ingest.files.scans import scratch_folder
from reindicate.ingest.layouts import RawTable, declared_columns
from reindicate.ingest.manifest import create_tables
from reindicate.ingest.ohdsi.tables import SourceTables
from reindicate.ingest.reading import read_part
from reindicate.sql import OFFLINE
from reindicate.study import StudyFolder
from reindicate.study.cohort_table import CohortTable

COLUMNS = (
    *declared_columns(
        {"person_id": ["id", "subject_id", "person_id"], "cohort_start_date": "date"}, True
    ),
    *declared_columns({"cohort_definition_id": "id"}, False),
)


def cohort_parts(cohort: CohortTable, folder: StudyFolder, source: SourceTables) -> list[Part]:
    path = folder.resolve(cohort.file or Path(cohort.table or ""))
    if cohort.file or path.is_file():
        if not path.exists():
            raise ReindicateError(f"{path}: no such file; correct `cohort` in study.yml")
        return [part for part in find_parts(path) if not part.passed_over]
    schema, _, name = (cohort.table or "").lower().rpartition(".")
    if parts := source.parts(_declared(cohort, name), schema or None):
        return parts
    raise ReindicateError(
        f"study.yml: cohort: the source has no table {cohort.table}; correct it, or give a `file`"
    )


def table_starts(
    warehouse: duckdb.DuckDBPyConnection,
    cohort: CohortTable,
    parts: Sequence[Part],
    date_format: str | None,
) -> pa.Table:
    """`person_id` and `start_date` of each entry."""
    table, named = _declared(cohort, "cohort"), cohort.file or cohort.table
    scratch = scratch_folder(warehouse) or ""
    with duckdb.connect(config={**OFFLINE, "temp_directory": scratch}) as reader:
        reader.execute("create schema raw")
        create_tables(reader, [table])
        n_rows = sum(read_part(reader, part, table, 0, date_format) for part in parts)
        [(n_cohorts, n_unusable)] = reader.sql(
            "select count(distinct cohort_definition_id), "
            "count_if(person_id is null or cohort_start_date is null) from raw.cohort"
        ).fetchall()
        if n_cohorts > 1:
            raise ReindicateError(f"{named}: holds {n_cohorts} cohorts; choose one with `id`")
        if not n_rows:
            which = "" if cohort.id is None else f" with cohort_definition_id {cohort.id}"
            raise ReindicateError(f"{named}: has no rows{which}; build the cohort, or correct `id`")
        if n_unusable:
            raise ReindicateError(
                f"{named}: has rows without a subject or a start date; remove them"
            )
        starts = "select person_id, cohort_start_date as start_date from raw.cohort"
        return reader.sql(starts).to_arrow_table()


def _declared(cohort: CohortTable, name: str) -> RawTable:
    keep = "true" if cohort.id is None else f"cohort_definition_id = {cohort.id}"
    return RawTable("cohort", re.escape(name), COLUMNS, keep=keep, keeps_on_server=True)
