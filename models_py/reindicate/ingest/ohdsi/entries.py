"""Fill `raw.cohort_entries` with the starts of each cohort that the study names."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial

import duckdb
import pyarrow as pa

from reindicate.ingest.layouts import RawTable, declared_columns
from reindicate.ingest.manifest import Entry, signature, synchronise
from reindicate.ingest.ohdsi.circe import Circe
from reindicate.ingest.ohdsi.cohort_tables import cohort_parts, table_starts
from reindicate.ingest.ohdsi.definitions import Definition
from reindicate.ingest.ohdsi.references import Reference, references
from reindicate.ingest.ohdsi.tables import SourceTables
from reindicate.study import StudyFolder

_COLUMNS = {"criterion_id": "integer", "person_id": "id", "entry_date": "date"}
ENTRIES = RawTable("cohort_entries", files="", columns=tuple(declared_columns(_COLUMNS, True)))


def load_cohorts(
    warehouse: duckdb.DuckDBPyConnection,
    folder: StudyFolder,
    source: SourceTables,
    date_format: str | None,
) -> None:
    """A cohort is built again only when its definition, or what that reads, has changed."""
    named = references(warehouse, folder)
    definitions = [each.cohort for each in named if isinstance(each.cohort, Definition)]
    loaders: dict[str, Callable[[int], Entry]] = {}
    with ExitStack() as resources:
        circe = Circe(warehouse, definitions, source, date_format, resources)
        for reference in named:
            cohort = reference.cohort
            if isinstance(cohort, Definition):
                name, stamp = cohort.path.name, [cohort.expression, circe.stamp]
                starts = partial(circe.starts, cohort)
            else:
                parts = cohort_parts(cohort, folder, source)
                name = cohort.file.name if cohort.file else str(cohort.table)
                stamp = [cohort.id, [(part.name, part.stamp) for part in parts]]
                starts = partial(table_starts, warehouse, cohort, parts, date_format)
            known_by = signature(reference.criterion_id, reference.delay_days, stamp, date_format)
            loaders[known_by] = partial(_load, warehouse, reference, name, starts)
        synchronise(
            warehouse,
            "cohorts",
            loaders,
            lambda new, first_id: (load(file_id) for file_id, load in enumerate(new, first_id)),
        )


def _load(
    warehouse: duckdb.DuckDBPyConnection,
    reference: Reference,
    name: str,
    starts: Callable[[], pa.Table],
    file_id: int,
) -> Entry:
    warehouse.register("cohort_starts", rows := starts())
    warehouse.execute(
        "insert into raw.cohort_entries "
        "select ?, ?, person_id, start_date + ?::integer from cohort_starts",
        [file_id, reference.criterion_id, reference.delay_days],
    )
    warehouse.unregister("cohort_starts")
    return Entry(name, ENTRIES.name, rows.num_rows)
