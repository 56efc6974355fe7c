"""Reach the study's scheduler, or start a private one with local workers."""

import logging
import signal
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import dask.config
from distributed import Client, LocalCluster, Worker

from reindicate.errors import ReindicateError
from reindicate.runners import available_cores

CONNECT_SECONDS = 10
LOOPBACK = "127.0.0.1"
LOCAL_SETTINGS = {
    # Without a dashboard Dask still listens for HTTP, so it is left with nothing to serve.
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
    # Dask would put these in this process's environment too. Each task limits its own threads.
    "distributed.nanny.pre-spawn-environ": {},
    "distributed.worker.profile.enabled": False,
}


@contextmanager
def connected(workers_or_address: int | str, scratch: Path) -> Iterator[Client]:
    with ExitStack() as stack:
        # The run reports trouble itself, as one line.
        logger = logging.getLogger("distributed")
        stack.callback(logger.setLevel, logger.level)
        logger.setLevel(logging.CRITICAL)
        if isinstance(workers_or_address, str):
            yield stack.enter_context(_client_of(workers_or_address))
        else:
            stack.enter_context(dask.config.set(LOCAL_SETTINGS))
            workers = stack.enter_context(_local_cluster(workers_or_address, scratch))
            yield stack.enter_context(Client(workers, set_as_default=False))


def dask_setup(worker: Worker) -> None:
    """Dask calls this in each local worker. Ctrl-C is for the run, which then stops its workers."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _client_of(address: str) -> Client:
    try:
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, RuntimeError, TypeError) as error:  # TypeError: TLS is not configured.
        raise ReindicateError(
            f"study.yml: execution.dask: no scheduler answers at {address} "
            f"({' '.join(str(error).split())[:200]}); start it, or correct the address or Dask's "
            "TLS settings"
        ) from None


def _local_cluster(n_workers: int, scratch: Path) -> LocalCluster:
    n_workers = min(n_workers, available_cores())
    return LocalCluster(
        n_workers=n_workers,
        threads_per_worker=1,
        host=LOOPBACK,
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": f"{LOOPBACK}:0"},
        # Throw-away TLS keys: else anyone logged in here could run code as the study's owner.
        security=True,
        # Dask holds no data to spill, and would count mapped files against the limit.
        memory_limit=0,
        local_directory=str(scratch),
        silence_logs=logging.CRITICAL,
        preload=[__name__],
        env={"POLARS_MAX_THREADS": str(available_cores() // n_workers)},
    )
