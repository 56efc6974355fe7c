"""List everything in a delivery: its files, and the tables inside archives and databases."""

import os
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol

import duckdb

from reindicate.errors import ReindicateError
from reindicate.ingest.files.containers import (
    CONTAINER_SUFFIXES,
    Member,
    list_members,
    private_copy,
    unpacked,
)
from reindicate.ingest.files.header import Header
from reindicate.ingest.files.scans import (
    TABLE_SUFFIXES,
    Scan,
    ScanOptions,
    explained,
    scan_file,
    scan_relation,
    scratch_folder,
    table_suffix,
)
from reindicate.ingest.layouts import RawTable
from reindicate.sql import OFFLINE, identifier, literal

DATABASE_SUFFIXES = (".duckdb", ".ddb")
HIDDEN = (".", "~$", "__MACOSX", "_temporary")


class Remote(Protocol):
    """Rows on a server."""

    def checksum(self) -> object: ...

    def save(self, parquet_file: Path) -> None: ...


@dataclass(frozen=True)
class Part:
    """A file, a file in an archive, a sheet of a workbook or a table of a database."""

    root: Path
    path: Path
    relation: tuple[str, str] | None = None
    member: Member | None = None
    remote: Remote | None = None
    passed_over: str | None = None
    """Why it is not even opened. Such a part may be a whole folder."""
    problem: str | None = None
    """Why an archive or workbook cannot be opened."""
    lookalikes: tuple[Path, ...] = ()
    """Plain files that may have been unpacked or converted from it."""

    @property
    def file(self) -> Path:
        """Its path, which for a member leads through the archive."""
        return Path(f"{self.path}/{self.member.name}") if self.member else self.path

    @property
    def name(self) -> str:
        shown = self.file.relative_to(self.root.parent).as_posix()
        return f"{shown}:{'.'.join(self.relation)}" if self.relation else shown

    @property
    def stamp(self) -> object:
        """Changes with the content, even when a copy keeps the size and the modification time."""
        if self.passed_over:
            return None
        if self.remote:
            return self.remote.checksum()
        log = self.path.with_name(f"{self.path.name}.wal")
        with explained(self.path):
            files = [self.path, *self.lookalikes, *([log] if log.exists() else [])]
            states = [path.stat() for path in files]
        return [(state.st_size, state.st_mtime_ns, state.st_ctime_ns) for state in states]

    @property
    def labels(self) -> list[str]:
        """What may name its table: the file without its suffixes, then what it lies in."""
        if self.relation:
            return [self.relation[1].lower()]
        file, *folders = [name.lower() for name in self.file.relative_to(self.root).parts[::-1]]
        return [
            file.removesuffix(".gz").removesuffix(table_suffix(self.file)),
            *(Path(name).stem if name.endswith(CONTAINER_SUFFIXES) else name for name in folders),
        ]


def find_parts(root: Path, own: Collection[Path] = ()) -> list[Part]:
    """`own` names what the study itself writes, in case its folder is the delivery's."""
    if root.is_file():
        return list(_opened(Part(root.parent, root), is_named_by_user=True))
    entries = list(_entries(root, {path.resolve() for path in own}))
    by_name, by_stem = defaultdict(list), defaultdict(list)
    for path in (entry.path for entry in entries if not entry.passed_over and entry.path.is_file()):
        by_name[path.name, path.stat().st_size].append(path)
        for stem in {path.name, Path(path.name.removesuffix(".gz")).stem}:
            by_stem[path.parent / stem].append(path)

    def with_lookalikes(part: Part) -> Part:
        if part.member and part.member.checksum is not None:
            return replace(part, lookalikes=tuple(by_name[part.file.name, part.member.size or 0]))
        if table_suffix(part.path) in TABLE_SUFFIXES:
            return part
        siblings = by_stem[part.path.with_suffix("")]
        tables = [path for path in siblings if table_suffix(path) in TABLE_SUFFIXES]
        return replace(part, lookalikes=tuple(tables))

    return [with_lookalikes(part) for entry in entries for part in _opened(entry)]


@contextmanager
def scan_part(
    connection: duckdb.DuckDBPyConnection,
    part: Part,
    is_wanted: Callable[[str], bool],
    table: RawTable | None = None,
) -> Iterator[Scan]:
    if part.relation and not part.remote:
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
    with ExitStack() as resources:
        path = part.path
        if part.remote:
            copy = private_copy("rows.parquet", part.name, scratch_folder(connection))
            part.remote.save(path := resources.enter_context(copy))
        elif part.member:
            path = resources.enter_context(unpacked(path, part.member, scratch_folder(connection)))
        yield resources.enter_context(scan_file(connection, path, is_wanted, options))


def _entries(root: Path, own: set[Path]) -> Iterator[Part]:
    """Every file under a folder. A folder that is not entered stands for its files."""

    def refuse(error: OSError) -> None:
        raise ReindicateError(f"{error.filename}: {error.strerror}; make the folder readable")

    visited = {root.resolve()}
    for folder, folders, files in os.walk(root, onerror=refuse, followlinks=True):
        subfolders, folders[:] = set(folders), []
        for name in sorted([*files, *subfolders]):
            path = Path(folder, name)
            real = Path(os.path.realpath(path))
            if name.startswith(HIDDEN):
                yield Part(root, path, passed_over="hidden or temporary")
            elif real in own:
                yield Part(root, path, passed_over="the study's own")
            elif name not in subfolders:
                yield Part(root, path)
            elif real in visited:
                yield Part(root, path, passed_over="another path to a folder that is read")
            else:
                visited.add(real)
                folders.append(name)


def _opened(part: Part, is_named_by_user: bool = False) -> Iterator[Part]:
    """The tables of a database or the members of a container. Any other file is one part."""
    suffix = "" if part.passed_over else part.path.suffix.lower()
    if suffix in DATABASE_SUFFIXES or (suffix == ".db" and is_named_by_user):
        inner = [replace(part, relation=relation) for relation in _relations(part.path)]
    elif suffix in CONTAINER_SUFFIXES:
        try:
            inner = [_member(part, member) for member in list_members(part.path)]
        except ReindicateError as error:
            inner = [replace(part, problem=str(error))]
    else:
        inner = [part]
    yield from inner or [replace(part, passed_over="empty")]


def _member(container: Part, member: Member) -> Part:
    names = [name for name in member.name.split("/") if name not in (".", "..")]
    is_hidden = any(name.startswith(HIDDEN) for name in names)
    return replace(
        container, member=member, passed_over="hidden or temporary" if is_hidden else None
    )


def _relations(path: Path) -> list[tuple[str, str]]:
    with explained(path), duckdb.connect(config=dict(OFFLINE)) as reader:
        reader.execute(f"attach {literal(path)} as delivery (type duckdb, read_only)")
        return reader.sql(
            "select table_schema, table_name from information_schema.tables "
            "where table_catalog = 'delivery' order by all"
        ).fetchall()
