"""Find the header of a delimited file, below any title, and its separator."""

import csv
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from reindicate.errors import ReindicateError
from reindicate.ingest.files.compression import open_bytes

SEPARATORS = ",\t;|"
MAX_TITLE_LINES = 50
MAX_COLUMNS = 10_000
HEAD_BYTES = 1 << 17
MAX_HEADER_BYTES = 2 << 20


@dataclass(frozen=True)
class Header:
    names: list[str]
    separator: str
    n_lines: int
    """The number of lines up to and including the header."""
    has_quotes: bool = False


def plain_name(name: str) -> str:
    return " ".join(name.lower().split())


def find_header(path: Path, is_wanted: Callable[[str], bool]) -> Header:
    """The first line that names the most wanted columns, or failing that the widest."""
    with open_bytes(path) as file:
        head = file.read(HEAD_BYTES)
        # A wide header is longer than that.
        head += file.readline(MAX_HEADER_BYTES)
    if b"\0" in head:
        raise ReindicateError(f"{path}: is damaged or is not UTF-8 text; save it as CSV in UTF-8")
    lines = re.split(r"\r\n|\n|\r", head.decode("utf-8-sig", errors="replace"))
    candidates = [
        Header(_fields(line, separator), separator, number, '"' in line)
        for number, line in enumerate(lines[:MAX_TITLE_LINES], start=1)
        if line.strip()
        for separator in SEPARATORS
    ]
    if not candidates:
        raise ReindicateError(f"{path}: is empty; copy it again, or remove it")

    def n_wanted(header: Header) -> int:
        return sum(map(is_wanted, set(header.names)))

    if any(map(n_wanted, candidates)):
        header = max(candidates, key=n_wanted)
    else:
        table_lines = (each for each in candidates if all(each.names[1:2] or [""]))
        n_lines = next(table_lines, candidates[0]).n_lines
        same_line = [each for each in candidates if each.n_lines == n_lines]
        header = max(same_line, key=lambda each: len(each.names))
    if len(header.names) > MAX_COLUMNS:
        raise ReindicateError(f"{path}: has over {MAX_COLUMNS:,} columns; keep those needed")
    return header


def _fields(line: str, separator: str) -> list[str]:
    try:
        fields = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    except csv.Error:  # A field is too long to be a name, so this is not the separator.
        fields = [""]
    return [plain_name(field) for field in fields]
