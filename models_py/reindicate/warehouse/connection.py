"""Open the warehouse: readable by its owner only, offline, and within a memory limit."""

import errno
import os
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import cache
from pathlib import Path
from typing import Any

import duckdb
from filelock import FileLock

from reindicate.atomic import replacing
from reindicate.errors import ReindicateError
from reindicate.runners import available_cores
from reindicate.sql import OFFLINE, memory_limit_bytes
from reindicate.study import StudyFolder
from reindicate.study.source import Source

OWNER_ONLY = 0o600
UNFINISHED_HEADER_BYTES = (0, 4096, 8192)
USUAL_MEMORY_BYTES = 6_000_000_000
CHECKPOINT_BYTES = 250_000_000
# With fewer, DuckDB grows one hash table per aggregate, which cannot spill and outgrows any limit.
MIN_THREADS = 3

_writers: Counter[Path] = Counter()
_writers_lock = threading.Lock()


class WarehouseBusyError(ReindicateError):
    """Another process has the warehouse open."""


def duckdb_config(folder: StudyFolder) -> dict[str, Any]:
    """The same for every connection, or two in one process could not share the database."""
    return {
        **OFFLINE,
        "temp_directory": str(folder.private("spill")),
        "memory_limit": f"{memory_allowance()} bytes",
        "threads": duckdb_threads(),
        "wal_autocheckpoint": "1000 TB",  # See `make_private_wal`.
    }


def duckdb_threads() -> int:
    return max(available_cores(), MIN_THREADS)


def limit_memory(connection: duckdb.DuckDBPyConnection, source: Source | None) -> None:
    if source and source.memory_limit_gb:
        connection.execute(f"set memory_limit = '{source.memory_limit_gb}GB'")


@cache
def memory_allowance() -> int:
    """No more than DuckDB would take by itself, which allows for a container's limit."""
    with duckdb.connect(config=dict(OFFLINE)) as connection:
        return min(memory_limit_bytes(connection), USUAL_MEMORY_BYTES)


def make_private_wal(folder: StudyFolder) -> None:
    """Make the write-ahead log before DuckDB does, which would let the umask decide who reads it.

    A checkpoint deletes the log. So DuckDB takes none by itself until the warehouse is closed,
    and whoever asks for one calls this afterwards.
    """
    _wal(folder).touch(OWNER_ONLY)
    _wal(folder).chmod(OWNER_ONLY)


class ReplacedSpace:
    """The space of the tables that a build replaces, which only a checkpoint frees."""

    def __init__(self, folder: StudyFolder) -> None:
        self._folder = folder
        self._size_when_freed = folder.warehouse.stat().st_size

    def free_if_large(self, connection: duckdb.DuckDBPyConnection) -> None:
        if self._folder.warehouse.stat().st_size > self._size_when_freed + CHECKPOINT_BYTES:
            connection.execute("checkpoint")
            self._size_when_freed = self._folder.warehouse.stat().st_size
        make_private_wal(self._folder)


def _wal(folder: StudyFolder) -> Path:
    return folder.warehouse.with_name(f"{folder.warehouse.name}.wal")


@contextmanager
def connect(folder: StudyFolder, read_only: bool = False) -> Iterator[duckdb.DuckDBPyConnection]:
    with _open(folder, read_only) as connection, nullcontext() if read_only else _writing(folder):
        # In a notebook DuckDB would draw a bar of its own for every long statement.
        connection.execute("set enable_progress_bar = false")
        yield connection


@contextmanager
def _writing(folder: StudyFolder) -> Iterator[None]:
    """The last writer removes a log that stayed empty, since DuckDB removes only its own."""
    wal = _wal(folder).resolve()
    with _writers_lock:
        make_private_wal(folder)
        _writers[wal] += 1
    try:
        yield
    finally:
        with _writers_lock, suppress(FileNotFoundError):
            _writers[wal] -= 1
            if not (_writers[wal] or wal.stat().st_size):
                wal.unlink()


def _open(folder: StudyFolder, read_only: bool) -> duckdb.DuckDBPyConnection:
    path = folder.warehouse
    if read_only and not path.exists():
        raise ReindicateError(f"{path}: does not exist yet; run `reindicate screen` first")
    try:
        _make_private_file(folder)
        return duckdb.connect(path, read_only=read_only, config=duckdb_config(folder))
    except OSError as error:
        advice = "free some space" if error.errno == errno.ENOSPC else "use a folder that you own"
        raise ReindicateError(f"{error.filename}: {error.strerror}; {advice}") from None
    except (duckdb.IOException, duckdb.SerializationException) as error:
        # The middle of DuckDB's message is a path, which may hold any words.
        if str(error).endswith(os.strerror(errno.ENOSPC)):
            raise ReindicateError(f"{path}: the disk is full; free some space") from None
        if str(error).startswith("IO Error: Could not set lock"):
            raise WarehouseBusyError(
                f"{path}: another program has it open; close that program or wait for its run "
                "(BI tools should open results.duckdb)"
            ) from None
        raise ReindicateError(
            f"{path}: cannot be opened; move it away, and the next run builds it again"
        ) from None


def _make_private_file(folder: StudyFolder) -> None:
    """Create the warehouse if it is missing, or if its creation was cut short."""
    path = folder.warehouse
    with FileLock(folder.private("locks") / path.name):
        if not path.exists() or path.stat().st_size in UNFINISHED_HEADER_BYTES:
            _wal(folder).unlink(missing_ok=True)
            with replacing(path) as draft:
                duckdb.connect(draft, config=dict(OFFLINE)).close()
                draft.chmod(OWNER_ONLY)
    if path.stat().st_mode & 0o077:  # Copying or unpacking a study can open it up.
        path.chmod(OWNER_ONLY)
