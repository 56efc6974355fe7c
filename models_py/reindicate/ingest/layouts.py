"""Which files and columns make each raw table, as declared in dbt's source definitions."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from yaml import CSafeLoader, YAMLError, load

from reindicate.errors import ReindicateError

SQL_TYPES = {
    "id": "BIGINT",
    "id_text": "VARCHAR",
    "date": "DATE",
    "integer": "INTEGER",
    "number": "DOUBLE",
    "sign": "TINYINT",
    "text": "VARCHAR",
    "codes": "VARCHAR[]",
    "integers": "INTEGER[]",
}


@dataclass(frozen=True)
class RawColumn:
    name: str
    kind: str
    patterns: tuple[str, ...]
    """Patterns for its name in a header. A list takes every match, other kinds the first."""
    is_required: bool

    @property
    def spelling(self) -> str:
        return " or ".join(re.sub(r"\\d[+*]", "1", pattern) for pattern in self.patterns)


@dataclass(frozen=True)
class RawTable:
    name: str
    files: str
    """A pattern for the name of a file, or of a folder that it lies in."""
    columns: tuple[RawColumn, ...]
    example: str = ""
    provides: str | None = None
    """A need, such as enrolment, that every delivery must meet with at least one table."""
    header: tuple[str, ...] = ()
    """The column names of a file that has no header line."""
    keep: str = "true"
    """SQL for whether a row is stored."""
    keeps_on_server: bool = False
    """Whether PostgreSQL understands `keep` too, so that other rows need not be sent."""
    tabs_are_quoted: bool = True

    def wants(self, name: str) -> bool:
        return any(pattern.fullmatch(name) for pattern in self._patterns)

    @cached_property
    def _patterns(self) -> list[re.Pattern[str]]:
        return [re.compile(each) for column in self.columns for each in column.patterns]

    def missing_from(self, names: list[str]) -> list[str]:
        return [
            column.spelling
            for column in self.columns
            if column.is_required
            and not any(re.fullmatch(each, name) for each in column.patterns for name in names)
        ]


@dataclass(frozen=True)
class Layout:
    name: str
    tables: tuple[RawTable, ...]
    ignored: str
    """A pattern for the names of files that come with the format and are not needed."""


def read_layouts(models: Path) -> dict[str, Layout]:
    """Every dbt source under a folder that says which files its tables come from."""
    return {
        layout.name: layout
        for path in sorted(models.rglob("*.y*ml"))
        for layout in _layouts_in(path, path.read_bytes())
    }


@cache
def _layouts_in(path: Path, content: bytes) -> list[Layout]:
    if b"files:" not in content:
        return []
    try:
        sources = load(content, CSafeLoader).get("sources", [])
        layouts = [
            Layout(source["name"], tuple(_tables(source)), _meta(source).get("ignored", ""))
            for source in sources
        ]
    except (YAMLError, re.error, AttributeError, LookupError, TypeError, ValueError) as error:
        raise ReindicateError(
            f"{path}: {' '.join(str(error).split())}; declare raw tables as docs/sources.md shows"
        ) from None
    return [layout for layout in layouts if layout.tables]


def _meta(entry: dict[str, Any]) -> dict[str, Any]:
    return dict(entry.get("config", {}).get("meta", {}))


def _tables(source: dict[str, Any]) -> Iterator[RawTable]:
    for table in source.get("tables", []):
        meta = _meta(source) | _meta(table)
        if "files" in meta:
            yield RawTable(
                name=table["name"],
                files=re.compile(meta["files"]).pattern,
                columns=(
                    *declared_columns(meta["needs"], True),
                    *declared_columns(meta.get("takes", {}), False),
                ),
                example=meta.get("example", f"{meta['files']}.csv"),
                provides=meta.get("provides"),
                header=tuple(meta.get("header", ())),
                keep=meta.get("keep", "true"),
                keeps_on_server=meta.get("keeps_on_server", False),
                tabs_are_quoted=meta.get("tabs_are_quoted", True),
            )


def declared_columns(
    declared: Mapping[str, str | list[str]], is_required: bool
) -> Iterator[RawColumn]:
    for name, declaration in declared.items():
        kind, *patterns = [declaration, name] if isinstance(declaration, str) else declaration
        if kind not in SQL_TYPES:
            raise ValueError(f"column {name} has kind {kind}, not one of {', '.join(SQL_TYPES)}")
        checked = tuple(re.compile(pattern.lower()).pattern for pattern in patterns)
        yield RawColumn(name, kind, checked, is_required)
