"""Open any table file as SQL that DuckDB can read, with errors that never quote a row."""

import glob
import re
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from reindicate.errors import ReindicateError
from reindicate.ingest.files.compression import check_gzip, is_gzip
from reindicate.ingest.files.containers import is_workbook, list_members, unpacked
from reindicate.ingest.files.header import Header, find_header, plain_name
from reindicate.ingest.files.json_documents import refuse_large_document
from reindicate.ingest.files.lines import MAX_LINE_BYTES, Lines, inspect_lines, with_even_lines
from reindicate.sql import identifier, literal

TEXT_SUFFIXES = (".csv", ".tsv", ".txt", ".psv", ".tab", ".dat", ".rrf", ".jsonl", ".ndjson")
BINARY_SUFFIXES = (".parquet", ".pq", ".sas7bdat")
TABLE_SUFFIXES = TEXT_SUFFIXES + BINARY_SUFFIXES
FRACTIONAL_TYPES = ("DOUBLE", "FLOAT", "DECIMAL")
# SQL marks the messages that it writes for users, to tell them from DuckDB's own.
USER_MESSAGE = re.compile(r"Invalid Input Error: (?:reindicate: |(?=study\.yml: ))([^\n]+)")
PATHS_AND_ROWS = re.compile(r"Original Line:.*|file = .*|file [\"'].*[\"']", re.IGNORECASE)


@dataclass(frozen=True)
class ScanOptions:
    keep_all: bool = False
    """Read the columns that are not wanted too."""
    exact_text: bool = False
    """Leave line ends and spaces inside values as they are."""
    tabs_are_quoted: bool = True
    header: Header | None = None
    """The columns of a file that has neither a header line nor quotes."""


@dataclass(frozen=True)
class Column:
    name: str
    """Its name in the header, in lower case and without padding."""
    sql: str
    type: str = "VARCHAR"

    @property
    def is_zoned(self) -> bool:
        return self.type.startswith(("TIMESTAMPTZ", "TIMESTAMP WITH TIME ZONE"))

    @property
    def text(self) -> str:
        """SQL for the value as text, whole numbers without a decimal point."""
        if self.type.startswith(FRACTIONAL_TYPES):
            return f"regexp_replace({self.sql}::varchar, '\\.0+$', '')"
        return self.sql if self.type == "VARCHAR" else f"{self.sql}::varchar"


@dataclass(frozen=True)
class Scan:
    origin: str
    sql: str
    """The SQL to put after `from`."""
    columns: list[Column]

    def matching(self, pattern: str) -> list[Column]:
        return [column for column in self.columns if re.fullmatch(pattern, column.name)]

    def find(self, name: str) -> Column | None:
        found = [column for column in self.columns if column.name == name]
        if len(found) > 1:
            raise ReindicateError(f"{self.origin}: has two columns named {name}; remove one")
        return found[0] if found else None

    def missing(self, names: Sequence[str]) -> ReindicateError:
        # The names found are not listed: in a file without a header they are somebody's record.
        return ReindicateError(
            f"{self.origin}: has no column {', '.join(names)}; add it, or correct the header"
        )


def table_suffix(path: Path) -> str:
    return (path.with_suffix("") if is_gzip(path) else path).suffix.lower()


@contextmanager
def scan_file(
    connection: duckdb.DuckDBPyConnection,
    path: Path,
    is_wanted: Callable[[str], bool],
    options: ScanOptions,
) -> Iterator[Scan]:
    """Read the scan inside the block, which turns readers' errors into one line for the user."""
    with explained(path), ExitStack() as resources:
        path.open("rb").close()
        if is_workbook(path):
            path = resources.enter_context(
                _table_sheet(path, is_wanted, scratch_folder(connection))
            )
        suffix = table_suffix(path)
        if is_gzip(path):
            if suffix in BINARY_SUFFIXES:
                raise ReindicateError(f"{path}: cannot be read while packed; unpack it")
            check_gzip(path)
        if suffix in (".parquet", ".pq"):
            yield _parquet(connection, path)
        elif suffix in (".jsonl", ".ndjson", ".json"):
            yield _json(connection, path)
        elif suffix == ".sas7bdat":
            from reindicate.ingest.files.sas import registered_sas

            is_read = bool if options.keep_all else is_wanted
            view = resources.enter_context(registered_sas(connection, path, is_read))
            yield scan_relation(connection, view, str(path))
        else:
            header = options.header or find_header(path, is_wanted)
            readable, lines = path, inspect_lines(path)
            # Notes often differ only in the line ends inside quotes, which need no copy.
            if lines.are_uneven and not (
                options.exact_text
                and _parses(connection, _delimited(path, header, lines, options)[0])
            ):
                even = with_even_lines(path, scratch_folder(connection), options.exact_text)
                readable = resources.enter_context(even)
            yield Scan(str(path), *_delimited(readable, header, lines, options))


def _parses(connection: duckdb.DuckDBPyConnection, sql: str) -> bool:
    try:
        connection.sql(f"select count(c0) from {sql}").fetchall()
    except duckdb.Error:
        return False
    return True


def _table_sheet(
    path: Path, is_wanted: Callable[[str], bool], scratch: str | None
) -> AbstractContextManager[Path]:
    """The sheet whose header names the most wanted columns, as a CSV file."""
    n_wanted = {}
    for sheet in list_members(path):
        with unpacked(path, sheet, scratch) as copy:
            n_wanted[sheet] = sum(map(is_wanted, set(find_header(copy, is_wanted).names)))
    best = [sheet for sheet, count in n_wanted.items() if count == max(n_wanted.values())]
    if not best or (len(best) > 1 and n_wanted[best[0]]):
        raise ReindicateError(
            f"{path}: has {len(best)} sheets that hold such a table; put it on one sheet"
        )
    return unpacked(path, best[0], scratch)


def _parquet(connection: duckdb.DuckDBPyConnection, path: Path) -> Scan:
    """A time is read in the zone that it was saved with, of which DuckDB knows nothing."""
    scan = scan_relation(connection, f"read_parquet({_file_arguments(path)})", str(path))
    if not any(column.is_zoned for column in scan.columns):
        return scan
    zones = {
        identifier(field.name): field.type.tz
        for field in pq.read_schema(path)
        if pa.types.is_timestamp(field.type) and field.type.tz
    }
    columns = [
        Column(each.name, _local_time(each.sql, zones[each.sql]), "TIMESTAMP")
        if each.sql in zones
        else each
        for each in scan.columns
    ]
    return replace(scan, columns=columns)


def _local_time(sql: str, zone: str) -> str:
    if zone.startswith(("+", "-")):
        return f"(({sql} at time zone 'UTC') {zone[0]} interval {literal(zone[1:])})"
    return f"({sql} at time zone {literal(zone)})"


def _json(connection: duckdb.DuckDBPyConnection, path: Path) -> Scan:
    """Dates stay text, since DuckDB would move them to UTC and take 01-02-2018 for February."""
    if table_suffix(path) == ".json":
        refuse_large_document(path)
    else:
        inspect_lines(path)
    sql = (
        f"read_json({_file_arguments(path)}, {_compression(path)}, records = true, "
        "sample_size = -1, dateformat = '%%', timestampformat = '%%')"
    )
    return scan_relation(connection, sql, str(path))


def _delimited(
    path: Path, header: Header, lines: Lines, options: ScanOptions
) -> tuple[str, list[Column]]:
    is_quoted = header.has_quotes or (
        header.n_lines > 0 and (options.tabs_are_quoted or header.separator != "\t")
    )
    quote = literal('"' if is_quoted else "")
    escape = literal("\\") if is_quoted and lines.have_backslash_escapes else quote
    columns = [Column(name, f"c{place}") for place, name in enumerate(header.names)]
    types = ", ".join(f"{column.sql}: 'varchar'" for column in columns)
    sql = (
        f"read_csv({_file_arguments(path)}, {_compression(path)}, auto_detect = false, "
        f"columns = {{{types}}}, header = false, skip = {header.n_lines}, "
        f"delim = {literal(header.separator)}, quote = {quote}, escape = {escape}, "
        f"max_line_size = {MAX_LINE_BYTES}, buffer_size = {MAX_LINE_BYTES})"
    )
    return sql, columns


def _file_arguments(path: Path) -> str:
    """Keep DuckDB from reading the path as a glob, or a folder like `year=2016` as a column."""
    return literal(glob.escape(str(path.absolute()))) + ", hive_partitioning = false"


def _compression(path: Path) -> str:
    return f"compression = '{'gzip' if is_gzip(path) else 'uncompressed'}'"


def scratch_folder(connection: duckdb.DuckDBPyConnection) -> str | None:
    [(folder,)] = connection.sql("select current_setting('temp_directory')").fetchall()
    return folder if folder and Path(folder).is_dir() else None


def scan_relation(connection: duckdb.DuckDBPyConnection, sql: str, origin: str) -> Scan:
    described = connection.sql(f"describe from {sql}").fetchall()
    return Scan(
        origin, sql, [Column(plain_name(row[0]), identifier(row[0]), row[1]) for row in described]
    )


@contextmanager
def explained(origin: Path | str) -> Iterator[None]:
    try:
        yield
    except (duckdb.Error, EOFError, zlib.error) as error:
        raise ReindicateError(f"{origin}: {_cause(str(error))}") from None
    except OSError as error:
        cause = error.strerror or "cannot be read"
        raise ReindicateError(f"{origin}: {cause}; check the path and the file") from None


def _cause(message: str) -> str:
    """DuckDB's messages quote the offending row, so only known parts of them are passed on."""
    message = PATHS_AND_ROWS.sub("", message)
    line = re.search(r"(?:on Line:|in line) (\d+)", message)
    where = f"line {line[1]} " if line else ""
    if not line and (written := USER_MESSAGE.search(message)):
        return written[1]
    if counts := re.search(r"Expected Number of Columns: (\d+) Found: (\d+)", message):
        if int(counts[2]) > int(counts[1]):
            return (
                f"{where}has more fields than the header's {counts[1]}; "
                "put quotes around values that hold the separator"
            )
        return (
            f"{where}has {counts[2]} of the header's {counts[1]} fields; "
            "copy the file again if it was cut short, or correct that line"
        )
    causes = {
        "Invalid unicode": "is not UTF-8 text; save the file as UTF-8",
        "unterminated quote": (
            "has a quote that is not closed, or has backslash escapes that cannot be read; "
            "correct it, or copy the file again"
        ),
        "aximum line size": "is over the size limit for one row; split or remove it",
        "maximum_object_size": "is over the size limit for one row; split or remove it",
        "reached an invalid state": "mixes kinds of line end; save it again with one kind",
        "Malformed JSON": "is not valid JSON; write one object on each line",
        "Out of Memory": "does not fit in memory; raise source.memory_limit_gb",
        "No space left": "does not fit on the disk; free some space",
    }
    known = (cause for sign, cause in causes.items() if sign in message)
    return where + next(known, "is cut short, damaged or not what its name says; copy it again")
