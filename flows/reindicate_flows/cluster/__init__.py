"""Give a run's work to Dask workers, if its study asks for that."""

import shutil
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from contextvars import ContextVar
from types import FrameType

from reindicate.errors import require_extra
from reindicate.runners import Cluster, Runner, run_in_threads
from reindicate.study import Study, StudyFolder

_cluster: ContextVar[Cluster | None] = ContextVar("cluster", default=None)


def cluster() -> Cluster | None:
    return _cluster.get()


def work_runner() -> Runner:
    return cluster() or run_in_threads


@contextmanager
def using_cluster(folder: StudyFolder, study: Study) -> Iterator[None]:
    """The caller holds the study's lock. No worker is started until there is work for it."""
    for left_by_a_killed_run in ("cluster", "shards"):
        shutil.rmtree(folder.private(left_by_a_killed_run), ignore_errors=True)
    if study.execution.dask is None:
        yield
        return
    require_extra("dask", "distributed")
    from reindicate_flows.cluster.runner import DaskRunner

    runner = DaskRunner(folder, study.execution)
    with closing(runner), _on_interrupt(runner.abandon):
        token = _cluster.set(runner)
        try:
            yield
        finally:
            _cluster.reset(token)


@contextmanager
def _on_interrupt(callback: Callable[[], None]) -> Iterator[None]:
    """Only the main thread hears Ctrl-C, and dbt then waits for threads that wait for workers."""
    is_main = threading.current_thread() is threading.main_thread()
    usual = {
        number: handler
        for number in (signal.SIGINT, signal.SIGTERM)
        if is_main and callable(handler := signal.getsignal(number))
    }

    def handle(number: int, frame: FrameType | None) -> None:
        callback()
        usual[signal.Signals(number)](number, frame)

    for number in usual:
        signal.signal(number, handle)
    try:
        yield
    finally:
        for number, handler in usual.items():
            signal.signal(number, handler)
