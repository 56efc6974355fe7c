"""Import slow libraries while DuckDB works, which it does outside Python's lock."""

import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from importlib import import_module

from reindicate.study import Study

LOADING = "reindicate.protocols.trials.loading"
# DuckDB takes the lock several times in each statement, and by default would wait 5 ms for it.
SWITCH_SECONDS = 0.0002


def slow_libraries(study: Study) -> list[str]:
    """What training and estimating import."""
    return [LOADING] if study.analysis.propensity == ["logistic"] else [LOADING, "torch"]


@contextmanager
def imported_meanwhile(modules: Sequence[str]) -> Iterator[Callable[[], object]]:
    """Yield what starts the imports. One that fails will fail again where the module is used."""
    usual = sys.getswitchinterval()
    sys.setswitchinterval(SWITCH_SECONDS)
    try:
        with ThreadPoolExecutor(1) as thread:
            yield lambda: [thread.submit(import_module, module) for module in modules]
    finally:
        sys.setswitchinterval(usual)
