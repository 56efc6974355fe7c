"""What a worker does. Dask carries only paths; the data goes through the study's folder."""

import pickle
import threading
import traceback
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import joblib
from distributed import get_worker
from threadpoolctl import threadpool_limits

from reindicate.atomic import replacing
from reindicate.errors import ReindicateError
from reindicate.runners import tasks_on_this_machine

# Hashes draw samples and stand for people, and they change between releases of DuckDB and polars.
MUST_MATCH = ("reindicate", "duckdb", "polars", "numpy", "scipy", "torch")


@dataclass(frozen=True)
class Task:
    shared_file: Path
    input_file: Path
    releases: dict[str, str]
    tasks_by_host: dict[str, int]

    @property
    def output_file(self) -> Path:
        return self.input_file.with_suffix(".output")


class WorkFailedError(Exception):
    """The error itself could quote a person's data, so it is left in the task's output file."""


@cache
def releases() -> dict[str, str]:
    return {name: version(name).partition("+")[0] for name in MUST_MATCH}


def save(contents: Any, path: Path) -> None:
    """The file appears whole or not at all, and only its owner can read it."""
    with replacing(path) as draft:
        draft.touch(0o600)
        joblib.dump(contents, draft)


def perform(task: Task) -> None:
    """Dask gives a task out again when its worker dies, so doing it twice does no harm."""
    _check_worker(task)
    token = tasks_on_this_machine.set(task.tasks_by_host.get(get_worker().ip, 1))
    try:
        work, item = joblib.load(task.input_file)
        with _loading:
            shared = _load_shared(task.shared_file)
        threadpool_limits(1, "blas")
        save(work(shared, item), task.output_file)
        return
    except Exception as error:
        failure = _picklable(error)
    finally:
        tasks_on_this_machine.reset(token)
    # Raised out here, it carries no trace of the first error.
    save(failure, task.output_file)
    raise WorkFailedError("the run that asked for this work has the details")


def _picklable(error: Exception) -> Exception:
    trace = "".join(traceback.format_exception(error))
    try:
        copy: Exception = pickle.loads(pickle.dumps(error))
    except Exception:
        copy = RuntimeError(f"{type(error).__name__}: {error}")
    copy.add_note(f"On a Dask worker:\n{trace}")
    return copy


def forget() -> None:
    """A worker that outlives the run keeps nothing of it."""
    _load_shared.cache_clear()


_loading = threading.Lock()


@lru_cache(maxsize=1)
def _load_shared(path: Path) -> Any:
    """Workers on one machine share mapped arrays. Writing to one changes only a copy."""
    try:
        return joblib.load(path, mmap_mode="c")
    except OSError:  # Each mapped array holds a file open, and there may be too many.
        return joblib.load(path)


def _check_worker(task: Task) -> None:
    for name, release in task.releases.items():
        if releases()[name] != release:
            raise ReindicateError(
                f"study.yml: execution.dask: a worker has {name} {releases()[name]}, and this "
                f"machine {release}; install the same releases on both"
            )
    try:
        task.input_file.open("rb").close()
    except OSError as error:
        raise ReindicateError(
            f"{task.input_file.parent}: a Dask worker cannot read it ({error.strerror}); keep the "
            "study on storage that workers mount at the same path, and run them as its owner"
        ) from None
