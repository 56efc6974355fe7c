"""Give a run's work to Dask workers, if its study asks for that."""

import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager
from contextvars import ContextVar

from reindicate.errors import require_extra
from reindicate.runners import Runner, run_in_threads
from reindicate.study import Study, StudyFolder

_cluster: ContextVar[Runner | None] = ContextVar("cluster", default=None)


def cluster() -> Runner | None:
    return _cluster.get()


def work_runner() -> Runner:
    return cluster() or run_in_threads


@contextmanager
def using_cluster(folder: StudyFolder, study: Study) -> Iterator[None]:
    """The caller holds the study's lock. No worker is started until there is work for it."""
    shutil.rmtree(folder.private("cluster"), ignore_errors=True)  # A killed run leaves it.
    if study.execution.dask is None:
        yield
        return
    require_extra("dask", "distributed")
    from reindicate_flows.cluster.runner import DaskRunner

    with closing(DaskRunner(folder, study.execution)) as runner:
        token = _cluster.set(runner)
        try:
            yield
        finally:
            _cluster.reset(token)
