"""The runner that gives work to Dask."""

import shutil
import threading
import time
import uuid
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import ExitStack, suppress
from itertools import count
from pathlib import Path
from typing import Any

import joblib
from distributed import Client, Future, KilledWorker
from distributed.comm import get_address_host

from reindicate.errors import ReindicateError
from reindicate.runners import Result, started_ahead
from reindicate.study import StudyFolder
from reindicate.study.execution import Execution
from reindicate_flows.cluster.connection import connected
from reindicate_flows.cluster.worker import Task, WorkFailedError, forget, perform, releases, save

POLL_SECONDS = 1
SETTING = "study.yml: execution.dask"


class DaskRunner:
    """Safe to call from several threads."""

    def __init__(self, folder: StudyFolder, execution: Execution) -> None:
        # Its own, since a worker may still be finishing the task of a killed run.
        self._directory = folder.private("cluster") / uuid.uuid4().hex
        self._execution = execution
        self._closing = ExitStack()
        self._lock = threading.RLock()
        self._connected: Client | None = None
        self._numbers = count()
        self._last_shared: tuple[Any, Path] | None = None

    def __call__(
        self, work: Callable[[Any, Any], Result], shared: Any, items: Iterable[Any]
    ) -> Iterator[Result]:
        if isinstance(items, Sized) and not len(items):
            return
        client, threads = self._client(), self._threads_by_host()
        # Fewer tasks than threads can each have more of their machine.
        most = len(items) if isinstance(items, Sized) else threads.total()
        tasks_by_host = {host: min(n_threads, most) for host, n_threads in threads.items()}
        shared_file = self._save_shared(shared)
        unfinished: dict[Path, Future] = {}

        def start(item: Any) -> Task:
            save((work, item), path := self._new_path())
            task = Task(shared_file, path, releases(), tasks_by_host)
            key = f"{work.__name__.strip('_')}-{path.parent.name}-{path.name}"
            unfinished[path] = client.submit(perform, task, key=key)
            return task

        try:
            for task in started_ahead(start, items, 2 * threads.total()):
                result = self._result(task, unfinished[task.input_file])
                # Released first: Dask would run it again if its worker died now.
                unfinished.pop(task.input_file).release()
                task.input_file.unlink()
                task.output_file.unlink()
                yield result
        finally:
            for future in unfinished.values():
                future.release()

    def close(self) -> None:
        self._closing.close()

    def _client(self) -> Client:
        with self._lock:
            if self._connected is None:
                assert self._execution.dask is not None
                self._directory.mkdir(mode=0o700, exist_ok=True)
                self._closing.callback(shutil.rmtree, self._directory.parent, ignore_errors=True)
                connection = connected(self._execution.dask, self._directory)
                self._connected = self._closing.enter_context(connection)
                self._closing.callback(_forget_on_workers, self._connected)
            return self._connected

    def _new_path(self) -> Path:
        return self._directory / str(next(self._numbers))

    def _save_shared(self, shared: Any) -> Path:
        """A file, unlike Dask's own memory, also serves a worker that joins or restarts later."""
        with self._lock:
            if self._last_shared is None or self._last_shared[0] is not shared:
                save(shared, path := self._new_path())
                self._last_shared = shared, path
            return self._last_shared[1]

    def _threads_by_host(self) -> Counter[str]:
        """Waits while there is no worker."""
        client = self._client()
        deadline = time.monotonic() + self._execution.wait_seconds
        while not (workers := _workers(client)):
            if time.monotonic() > deadline:
                raise ReindicateError(
                    f"{SETTING}: the scheduler had no worker for {self._execution.wait_seconds} s; "
                    "start some, or raise execution.wait_seconds"
                )
            time.sleep(POLL_SECONDS)
        threads: Counter[str] = Counter()
        for address, n_threads in workers.items():
            threads[get_address_host(address)] += n_threads
        return threads

    def _result(self, task: Task, future: Future) -> Any:
        while not _has_ended(future):
            self._threads_by_host()
        try:
            future.result()
        except WorkFailedError:
            raise joblib.load(task.output_file) from None
        except ReindicateError:
            raise
        except KilledWorker:
            raise ReindicateError(
                f"{SETTING}: one piece of work killed several workers in turn, probably for lack "
                "of memory; give each more, or use fewer workers"
            ) from None
        except Exception as error:
            # Work fails as WorkFailedError, so this is the cluster's and quotes no data.
            _workers(self._client())
            raise ReindicateError(
                f"{SETTING}: the cluster could not run the work ({type(error).__name__}: "
                f"{' '.join(str(error).split())[:200]}); the scheduler and workers need this "
                "release of reindicate, with the same extras"
            ) from None
        return joblib.load(task.output_file)


def _has_ended(future: Future) -> bool:
    with suppress(Exception):
        future.exception(timeout=POLL_SECONDS)
    return bool(future.done())


def _workers(client: Client) -> dict[str, int]:
    """Each worker's address and number of threads."""
    if client.status == "running":
        with suppress(OSError):
            return dict(client.nthreads())
    raise ReindicateError(
        f"{SETTING}: the scheduler stopped answering; start it and run again "
        "(finished steps are kept)"
    )


def _forget_on_workers(client: Client) -> None:
    if client.status == "running":
        with suppress(OSError):
            client.run(forget, on_error="ignore")
