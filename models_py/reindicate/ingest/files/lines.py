"""DuckDB's strict reader takes one kind of line end, and no line of spaces.

Its lenient one would swallow every row after a stray quote, so such files are read from a copy.
"""

import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from reindicate.errors import ReindicateError
from reindicate.ingest.files.compression import open_bytes

CHUNK_BYTES = 1 << 20
MAX_LINE_BYTES = 16 << 20
SPACES_ONLY = re.compile(rb"\n[ \t]+(?=\r?\n|\Z)")


@contextmanager
def with_even_lines(path: Path, scratch: str | None) -> Iterator[Path]:
    """The file itself, or a private copy with the same line numbers."""
    if not _is_uneven(path):
        yield path
        return
    with tempfile.NamedTemporaryFile(dir=scratch, suffix=".csv") as copy:
        for chunk in _whole_lines(path):
            copy.write(SPACES_ONLY.sub(b"\n", b"\n" + chunk.replace(b"\r\n", b"\n"))[1:])
        copy.flush()
        yield Path(copy.name)


def refuse_long_lines(path: Path) -> None:
    for _ in _whole_lines(path):
        pass


def _is_uneven(path: Path) -> bool:
    line_ends = set()
    for chunk in _whole_lines(path):
        n_windows = chunk.count(b"\r\n") if b"\r" in chunk else 0
        if n_windows:
            line_ends.add("windows")
        if chunk.count(b"\n") > n_windows if n_windows else b"\n" in chunk:
            line_ends.add("unix")
        has_spaces = b" " in chunk or b"\t" in chunk
        if len(line_ends) > 1 or (has_spaces and SPACES_ONLY.search(b"\n" + chunk)):
            return True
    return False


def _whole_lines(path: Path) -> Iterator[bytes]:
    """DuckDB would drop a last line that is far over its limit, and say nothing."""
    with open_bytes(path) as file:
        while chunk := file.read(CHUNK_BYTES):
            rest = file.readline(MAX_LINE_BYTES)
            if len(rest) == MAX_LINE_BYTES and b"\r" not in rest:
                raise ReindicateError(
                    f"{path}: a row is over the limit of {MAX_LINE_BYTES >> 20} MB; split it"
                )
            yield chunk + rest
