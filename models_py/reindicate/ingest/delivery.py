"""Find the files of a delivery, and tell which table each one holds."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import duckdb

from reindicate.errors import ReindicateError
from reindicate.ingest.files.compression import is_gzip
from reindicate.ingest.files.header import Header
from reindicate.ingest.files.scans import (
    TABLE_SUFFIXES,
    Scan,
    ScanOptions,
    explained,
    scan_file,
    scan_relation,
    table_suffix,
)
from reindicate.ingest.layouts import Layout, RawTable
from reindicate.sql import OFFLINE, identifier, literal

DATABASE_SUFFIXES = (".duckdb", ".ddb", ".db")
ARCHIVE_SUFFIXES = (".zip", ".bz2", ".xz", ".zst", ".7z", ".tar", ".tgz", ".gzip")
UNREADABLE_SUFFIXES = (*ARCHIVE_SUFFIXES, ".xlsx", ".xls", ".dta", ".sav", ".xpt", ".rds")
NOT_DATA = (".", "~$", "__macosx", "_temporary", "readme", "licen")
OWN_NAMES = ("target", "logs", "dbt_packages", "warehouse.duckdb", "results.duckdb")


@dataclass(frozen=True)
class Part:
    """A file, or one table of a DuckDB database."""

    root: Path
    path: Path
    relation: tuple[str, str] | None = None

    @property
    def name(self) -> str:
        shown = self.path.relative_to(self.root.parent).as_posix()
        return f"{shown}:{'.'.join(self.relation)}" if self.relation else shown

    @property
    def stamp(self) -> list[tuple[int, int, int]]:
        """Changes with the content, even when a copy keeps the size and the modification time."""
        log = self.path.with_name(f"{self.path.name}.wal")
        with explained(self.path):
            states = [path.stat() for path in [self.path, *([log] if log.exists() else [])]]
        return [(state.st_size, state.st_mtime_ns, state.st_ctime_ns) for state in states]

    @property
    def labels(self) -> list[str]:
        """What may name its table: the file without its suffixes, then the folders above it."""
        if self.relation:
            return [self.relation[1].lower()]
        *folders, file = self.path.relative_to(self.root).as_posix().lower().split("/")
        return [file.removesuffix(".gz").removesuffix(table_suffix(self.path)), *folders[::-1]]


def find_parts(root: Path) -> list[Part]:
    files = [root] if root.is_file() else list(_files_under(root))
    folder = root.parent if root.is_file() else root
    readable = {
        path
        for path in files
        if table_suffix(path) in TABLE_SUFFIXES or (is_gzip(path) and not table_suffix(path))
    }
    # An archive or workbook that has been unpacked or converted beside itself is not needed.
    converted = {name for path in readable for name in (path.name, path.stem)}
    parts = []
    for path in files:
        if path.suffix.lower() in DATABASE_SUFFIXES and (path == root or path.suffix != ".db"):
            parts += [Part(folder, path, relation) for relation in _relations(path)]
        elif path in readable or (
            table_suffix(path) in UNREADABLE_SUFFIXES and path.stem not in converted
        ):
            parts.append(Part(folder, path))
    return parts


def table_by_name(part: Part, layouts: Sequence[Layout]) -> tuple[RawTable | None, bool]:
    """The table that a part is named for, and whether its name is known at all."""
    for label in part.labels:
        for layout in layouts:
            for table in layout.tables:
                if _is_named(table.files, label):
                    return table, True
            if _is_named(layout.ignored, label):
                return None, True
    return None, False


def table_by_columns(
    connection: duckdb.DuckDBPyConnection, part: Part, layouts: Sequence[Layout]
) -> RawTable | None:
    """The table whose needed columns are there, so that a renamed file is still read.

    One that lacks a single column counts too: it is then refused, rather than passed over.
    """
    suffix = table_suffix(part.path)
    if part.relation or suffix in (*UNREADABLE_SUFFIXES, ".rrf"):
        return None
    tables = [table for layout in layouts for table in layout.tables if not table.header]
    try:
        with scan_part(connection, part, lambda name: any(t.wants(name) for t in tables)) as scan:
            names = [column.name for column in scan.columns]
    except ReindicateError:
        # Notes and read-me files lie beside claims; anything else unreadable may have held some.
        if suffix == ".txt":
            return None
        raise
    complete = [table for table in tables if not table.missing_from(names)]
    nearly = [
        table
        for table in tables
        if len(table.missing_from(names)) == 1 and sum(c.is_required for c in table.columns) > 3
    ]
    return next(iter(complete + nearly), None)


@contextmanager
def scan_part(
    connection: duckdb.DuckDBPyConnection,
    part: Part,
    is_wanted: Callable[[str], bool],
    table: RawTable | None = None,
) -> Iterator[Scan]:
    if table_suffix(part.path) in UNREADABLE_SUFFIXES:
        raise ReindicateError(f"{part.path}: cannot be read as it is; unpack it, or save it as CSV")
    if part.relation:
        origin = f"{part.path}, table {part.relation[1]}"
        with explained(origin):
            connection.execute(f"attach {literal(part.path)} as delivery (type duckdb, read_only)")
            relation = ".".join(map(identifier, ["delivery", *part.relation]))
            yield scan_relation(connection, relation, origin)
            connection.execute("detach delivery")
        return
    options = ScanOptions(exact_text=True)
    if table:
        # Each line of an RRF file ends in a separator.
        header = Header([*table.header, ""], "|", 0) if table.header else None
        options = ScanOptions(tabs_are_quoted=table.tabs_are_quoted, header=header)
    with scan_file(connection, part.path, is_wanted, options) as scan:
        yield scan


def _is_named(pattern: str, label: str) -> bool:
    """With a schema before the name, or a year or part number after it."""
    return bool(pattern and re.fullmatch(rf"(?:.*\.)?(?:{pattern})[^a-z]*", label))


def _files_under(root: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise ReindicateError(f"{error.filename}: {error.strerror}; make the folder readable")

    def is_data(name: str) -> bool:
        return not name.lower().startswith(NOT_DATA) and name not in OWN_NAMES

    visited = set()
    for folder, folders, files in os.walk(root, onerror=refuse, followlinks=True):
        is_new = (real := Path(folder).resolve()) not in visited
        visited.add(real)
        folders[:] = sorted(filter(is_data, folders)) if is_new else []
        if is_new:
            yield from (Path(folder, name) for name in sorted(filter(is_data, files)))


def _relations(path: Path) -> list[tuple[str, str]]:
    with explained(path), duckdb.connect(config=dict(OFFLINE)) as reader:
        reader.execute(f"attach {literal(path)} as delivery (type duckdb, read_only)")
        return reader.sql(
            "select table_schema, table_name from information_schema.tables "
            "where table_catalog = 'delivery' order by all"
        ).fetchall()
