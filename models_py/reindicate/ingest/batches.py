"""Read a table's text files several at a time: a small or gzipped one keeps only one core busy."""

from collections.abc import Iterator, Sequence

from duckdb import DuckDBPyConnection

from reindicate.ingest.delivery import Part
from reindicate.ingest.files.scans import TEXT_SUFFIXES, table_suffix
from reindicate.ingest.layouts import Layout, RawTable
from reindicate.ingest.manifest import Entry
from reindicate.ingest.reading import read_parts
from reindicate.ingest.recognition import NotRead, recognise

# Each open file holds a buffer of 16 MB.
MAX_FILES_AT_ONCE = 8


def load_parts(
    layouts: Sequence[Layout],
    date_format: str | None,
    connection: DuckDBPyConnection,
    parts: Sequence[Part],
    first_file_id: int,
) -> Iterator[Entry]:
    """Load the parts under consecutive ids, and yield the manifest's entry for each."""
    file_id = first_file_id
    for found, batch in _batches(connection, parts, layouts):
        if isinstance(found, NotRead):
            yield Entry(batch[0].name, why_not_read=found.reason, is_needed=found.may_hold_data)
        else:
            counts = read_parts(connection, batch, found, file_id, date_format)
            for part, n_rows in zip(batch, counts, strict=True):
                yield Entry(part.name, found.name, n_rows)
        file_id += len(batch)


def _batches(
    connection: DuckDBPyConnection, parts: Sequence[Part], layouts: Sequence[Layout]
) -> list[tuple[RawTable | NotRead, list[Part]]]:
    batches: list[tuple[RawTable | NotRead, list[Part]]] = []
    for part in parts:
        found = recognise(connection, part, layouts)
        table, batch = batches[-1] if batches else (None, [])
        if (
            isinstance(found, RawTable)
            and found is table
            and len(batch) < MAX_FILES_AT_ONCE
            and all(map(_is_text_file, (batch[0], part)))
        ):
            batch.append(part)
        else:
            batches.append((found, [part]))
    return batches


def _is_text_file(part: Part) -> bool:
    is_file = not (part.member or part.remote or part.relation)
    return is_file and table_suffix(part.path) in TEXT_SUFFIXES
