"""Steps are plain functions. The current display decides how running one is shown."""

import functools
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from pathlib import Path
from typing import TYPE_CHECKING, ParamSpec, TypeVar

if TYPE_CHECKING:
    import polars as pl

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class Display:
    """Shows nothing. What reaches a display may be logged, so it must be safe to publish."""

    def run(self, name: str, work: Callable[[], Result]) -> Result:
        return work()

    def progress(self, share: float) -> None: ...

    def tell(self, text: str, is_warning: bool) -> None: ...

    def show(self, title: str, table: "pl.DataFrame") -> None: ...

    def draw(self, title: str, make_image: Callable[[], str]) -> None: ...

    def publishing(self) -> AbstractContextManager[None]:
        """Entered when the run begins to publish, and left when it has."""
        return nullcontext()

    def link(self, keep_pages: Callable[[], dict[str, Path]]) -> None:
        """`keep_pages` makes the run's own copy of its pages, for a display that outlasts it."""


_display: ContextVar[Display] = ContextVar("display")
_timings: ContextVar[dict[str, float]] = ContextVar("timings")


def current_display() -> Display:
    from reindicate_flows.terminal import TerminalDisplay

    return _display.get(None) or TerminalDisplay()


@contextmanager
def displaying(display: Display) -> Iterator[None]:
    token = _display.set(display)
    try:
        yield
    finally:
        _display.reset(token)


@contextmanager
def timing_steps(seconds_by_step: dict[str, float]) -> Iterator[None]:
    token = _timings.set(seconds_by_step)
    try:
        yield
    finally:
        _timings.reset(token)


def step(name: str) -> Callable[[Callable[Arguments, Result]], Callable[Arguments, Result]]:
    """A named task under Prefect, and a line of progress in a terminal."""

    def decorate(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
        @functools.wraps(function)
        def run(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
            started = time.perf_counter()
            display = current_display()
            with displaying(display):
                result = display.run(name, lambda: function(*args, **kwargs))
            _timings.get({})[name] = round(time.perf_counter() - started, 2)
            return result

        return run

    return decorate


def progress(share: float) -> None:
    """How much of the current step is done, from 0 to 1."""
    current_display().progress(share)


def tell(text: str) -> None:
    current_display().tell(text, is_warning=False)


def warn(text: str) -> None:
    current_display().tell(text, is_warning=True)


def show(title: str, table: "pl.DataFrame") -> None:
    current_display().show(title, table)


def draw(title: str, make_image: Callable[[], str]) -> None:
    """`make_image` returns a `data:` URL, and is called only where pictures can be shown."""
    current_display().draw(title, make_image)
