"""How independent pieces of work are spread out. The steps are the same under every runner."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sized
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from contextvars import ContextVar
from functools import cached_property
from typing import Any, Protocol, TypeAlias, TypeVar

from threadpoolctl import threadpool_limits

Result = TypeVar("Result")
# Told the share of a step that is done.
Progress: TypeAlias = Callable[[float], None]

# Each thread holds one trial's covariates, and past this many they mostly wait for each other.
MAX_THREADS = 8

# On a cluster, how many pieces of work share this machine's cores and memory.
tasks_on_this_machine: ContextVar[int] = ContextVar("tasks_on_this_machine", default=1)


class Runner(Protocol):
    def __call__(
        self, work: Callable[[Any, Any], Result], shared: Any, items: Iterable[Any]
    ) -> Iterator[Result]:
        """Yield `work(shared, item)` for each item, in order.

        `work` may run in another process, and more than once, so it changes nothing it is given.
        """


class unshared_property(cached_property[Result]):  # noqa: N801
    """A `cached_property` of an object that only one thread uses.

    Python 3.11 has one lock for all objects of a class, so that threads would take turns.
    """

    def __init__(self, function: Callable[[Any], Result]) -> None:
        super().__init__(function)
        self.lock = nullcontext()


def ignore_progress(share: float) -> None:
    """The progress of a caller who is not watching."""


def tracked(
    done: Iterable[Result], n_tasks: int, progress: Progress, start: float, stop: float
) -> Iterator[Result]:
    """Pass the results on, while the progress goes from `start` to `stop`."""
    for number, each in enumerate(done, start=1):
        progress(start + (stop - start) * number / n_tasks)
        yield each


def reuse_freed_memory() -> None:
    """Stop glibc from returning each freed array to the system, which must clear it for the next.

    It keeps blocks up to the size of the largest that has been freed, and at most 32 MB.
    """
    bytes(32_000_000)


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def started_ahead(
    start: Callable[[Any], Result], items: Iterable[Any], n_ahead: int
) -> Iterator[Result]:
    """Start all of a list at once. A stream may not fit in memory, so read it only `n_ahead` on."""
    started: deque[Result] = deque()
    for item in items:
        started.append(start(item))
        if len(started) > n_ahead and not isinstance(items, Sized):
            yield started.popleft()
    while started:
        yield started.popleft()


def run_in_turn(
    work: Callable[[Any, Any], Result], shared: Any, items: Iterable[Any]
) -> Iterator[Result]:
    """For the parts of a piece of work that another runner has already handed out."""
    return (work(shared, item) for item in items)


def run_in_threads(
    work: Callable[[Any, Any], Result], shared: Any, items: Iterable[Any]
) -> Iterator[Result]:
    n_threads = min(available_cores(), MAX_THREADS)
    pool = ThreadPoolExecutor(n_threads)
    try:
        with threadpool_limits(1, "blas"):
            futures = started_ahead(lambda item: pool.submit(work, shared, item), items, n_threads)
            for future in futures:
                yield future.result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
