"""Tell which table a part of a delivery holds, or why it is not read."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import duckdb

from reindicate.errors import ReindicateError
from reindicate.ingest.delivery import Part, scan_part
from reindicate.ingest.files.compression import is_gzip
from reindicate.ingest.files.containers import checksum
from reindicate.ingest.files.scans import TABLE_SUFFIXES, table_suffix
from reindicate.ingest.layouts import Layout, RawTable

# Manuals, programs, checksums, indexes and the markers of Spark and Hadoop.
NOT_DATA = re.compile(
    r".*\.(pdf|docx?|pptx?|rtf|md|html?|png|jpe?g|svg|ya?ml|toml|ini|log|lst|sas|sql|ctl|do|py|r"
    r"|ipynb|sh|bat|jar|md5|sha\d*|crc|wal|sas7bndx|sas7bcat)"
    r"|(readme|licen[cs]e)(\.txt)?|_[^.]*|thumbs\.db"
)
NOT_NEEDED = "a table that is not needed"
LONGEST_NOTE_BYTES = 100_000


@dataclass(frozen=True)
class NotRead:
    reason: str
    may_hold_data: bool = False


def recognise(
    connection: duckdb.DuckDBPyConnection, part: Part, layouts: Sequence[Layout]
) -> RawTable | NotRead:
    """Raises for a part that looks like one of the tables but cannot be read."""
    if part.passed_over:
        return NotRead(part.passed_over)
    if not part.relation and NOT_DATA.fullmatch(part.file.name.lower()):
        return NotRead("a document or program")
    if copy := _as_copy(part):
        return copy
    suffix = table_suffix(part.file)
    if part.problem and suffix == ".zip":
        raise ReindicateError(part.problem)
    # A manifest or a note lies beside tables, so its folder's name says nothing of it.
    is_aside = suffix == ".json" or part.labels[0].startswith(("readme", "licen"))
    named = _by_name(part.labels[:1] if is_aside else part.labels, layouts)
    if isinstance(named, NotRead):
        return named
    if part.relation or suffix in TABLE_SUFFIXES or (is_gzip(part.file) and not suffix):
        return named or _by_columns(connection, part, layouts, is_table=suffix != ".txt")
    found = named or _by_columns(connection, part, layouts, is_table=False)
    if isinstance(found, NotRead):
        return found
    raise ReindicateError(
        part.problem
        or f"{part.file}: looks like the table {found.name} but cannot be read as it is; unpack "
        "it, name it .csv, .parquet or .sas7bdat if it is one, or move it out of the folder"
    )


def _as_copy(part: Part) -> NotRead | None:
    """An archive's checksum proves a copy. Any other file is only presumed one, by its name."""
    if part.member and part.member.checksum is not None:
        same = (path for path in part.lookalikes if checksum(path) == part.member.checksum)
        return next((NotRead(f"unpacked as {path.name}") for path in same), None)
    if part.lookalikes and not part.relation:
        return NotRead(f"taken for a copy of {part.lookalikes[0].name} beside it", True)
    return None


def _by_name(labels: list[str], layouts: Sequence[Layout]) -> RawTable | NotRead | None:
    for label in labels:
        for layout in layouts:
            for table in layout.tables:
                if is_named(table.files, label):
                    return table
            if is_named(layout.ignored, label):
                return NotRead(NOT_NEEDED)
    return None


def is_named(pattern: str, label: str) -> bool:
    """A schema may come before the name, and a year or part number after it."""
    return bool(pattern and re.fullmatch(rf"(?:.*\.)?(?:{pattern})[^a-z]*", label))


def _by_columns(
    connection: duckdb.DuckDBPyConnection, part: Part, layouts: Sequence[Layout], is_table: bool
) -> RawTable | NotRead:
    """The table whose needed columns are there, so that a renamed file is still read.

    A file that lacks a single column counts too: it is then refused, rather than passed over.
    `is_table` says that the file's suffix promises a table, so that an unreadable one is refused.
    """
    unknown = NotRead("neither its name nor its columns are those of a table", True)
    if part.relation or part.problem or table_suffix(part.file) == ".rrf":
        return unknown
    if not is_table and not part.path.is_file():
        return unknown
    tables = [table for layout in layouts for table in layout.tables if not table.header]
    try:
        # A cursor of its own, since a failure would abort the caller's transaction.
        with (
            connection.cursor() as cursor,
            scan_part(cursor, part, lambda name: any(t.wants(name) for t in tables)) as scan,
        ):
            names = [column.name for column in scan.columns]
    except ReindicateError:
        if is_table:
            raise
        return unknown
    complete = [table for table in tables if not table.missing_from(names)]
    nearly = [
        table
        for table in tables
        if len(table.missing_from(names)) == 1 and sum(c.is_required for c in table.columns) > 3
    ]
    size = part.member.size or 0 if part.member else part.path.stat().st_size
    is_note = table_suffix(part.file) == ".txt" and size < LONGEST_NOTE_BYTES
    return next(iter(complete + nearly), NotRead("a note") if is_note else unknown)
