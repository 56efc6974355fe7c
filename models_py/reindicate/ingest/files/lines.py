"""One pass over a text file, for what DuckDB's reader cannot find out or put up with."""

import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from reindicate.errors import ReindicateError
from reindicate.ingest.files.compression import open_bytes

# Small enough to stay in the processor's cache while it is searched.
CHUNK_BYTES = 1 << 18
MAX_LINE_BYTES = 16 << 20
SPACES_ONLY = re.compile(rb"\n[ \t]+(?=\r?\n|\Z)")
# In standard CSV, a quote inside a value is followed by another, and a closing one by a separator.
ESCAPED_QUOTE = re.compile(rb'\\"[^",;|\t\r\n]')


@dataclass(frozen=True)
class Lines:
    are_uneven: bool
    """The file mixes kinds of line end, or has a line of spaces."""
    have_backslash_escapes: bool
    """A quote inside a value follows a backslash, as Spark and MySQL write it."""


def inspect_lines(path: Path) -> Lines:
    """Also refuses a line that is over the limit."""
    has_windows = has_unix = has_blank = has_escapes = False
    for chunk in _whole_lines(path):
        n_windows = chunk.count(b"\r\n") if b"\r" in chunk else 0
        has_windows |= n_windows > 0
        has_unix |= chunk.count(b"\n") > n_windows if n_windows else b"\n" in chunk
        if b" " in chunk or b"\t" in chunk:
            has_blank = has_blank or bool(SPACES_ONLY.search(b"\n" + chunk))
        if b"\\" in chunk:
            has_escapes = has_escapes or bool(ESCAPED_QUOTE.search(chunk))
    return Lines(has_blank or (has_windows and has_unix), has_escapes)


@contextmanager
def with_even_lines(path: Path, scratch: str | None, exact_text: bool) -> Iterator[Path]:
    """Yield a private copy with the same line numbers, which DuckDB's strict reader accepts.

    Its lenient reader would swallow every row after a stray quote. With `exact_text`, what lies
    between quotes is left as it is.
    """
    with tempfile.NamedTemporaryFile(dir=scratch, suffix=".csv") as copy:
        in_quotes = 0
        for chunk in _whole_lines(path):
            parts = (b"\n" + chunk).split(b'"') if exact_text else [b"\n" + chunk]
            outside = slice(in_quotes, None, 2)
            parts[outside] = [_even(part) for part in parts[outside]]
            copy.write(b'"'.join(parts)[1:])
            in_quotes = (in_quotes + len(parts) - 1) % 2
        copy.flush()
        yield Path(copy.name)


def _even(text: bytes) -> bytes:
    return SPACES_ONLY.sub(b"\n", text.replace(b"\r\n", b"\n"))


def _whole_lines(path: Path) -> Iterator[bytes]:
    """DuckDB would drop a last line that is far over its limit, and say nothing."""
    with open_bytes(path) as file:
        while chunk := file.read(CHUNK_BYTES):
            rest = file.readline(MAX_LINE_BYTES + 1)
            last_line_bytes = len(chunk) - 1 - chunk.rfind(b"\n") + len(rest)
            if last_line_bytes > MAX_LINE_BYTES and b"\r" not in rest[:-2]:
                raise ReindicateError(
                    f"{path}: a row is over the limit of {MAX_LINE_BYTES >> 20} MB; split it"
                )
            yield chunk + rest
