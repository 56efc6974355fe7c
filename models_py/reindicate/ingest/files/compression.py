"""Compressed files, checked before anything is read from them."""

import gzip
import zlib
from io import BufferedIOBase
from pathlib import Path

from reindicate.errors import ReindicateError

# Claims shrink 5 to 30 times, and wide, mostly empty tables up to about 100.
MAX_EXPANSION = 200
FREE_BYTES = 64 << 20


def is_gzip(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def open_bytes(path: Path) -> BufferedIOBase:
    return gzip.open(path) if is_gzip(path) else path.open("rb")


def check_gzip(path: Path) -> None:
    """Refuse a file that is cut short, damaged or a decompression bomb, in constant memory."""
    try:
        with path.open("rb") as packed, gzip.open(packed) as unpacked:
            while unpacked.read(1 << 20):
                refuse_bomb(path, packed.tell(), unpacked.tell())
    except (EOFError, gzip.BadGzipFile, zlib.error):
        raise ReindicateError(f"{path}: is cut short or is not valid gzip; copy it again") from None


def refuse_bomb(path: Path, packed_bytes: int, unpacked_bytes: int) -> None:
    if unpacked_bytes > FREE_BYTES + MAX_EXPANSION * packed_bytes:
        raise ReindicateError(
            f"{path}: expands more than {MAX_EXPANSION} times; if it is real data, unpack it first"
        )
