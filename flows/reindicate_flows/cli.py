"""The `reindicate` command."""

import atexit
import gc
import sys
from collections.abc import Sequence

from cyclopts import CycloptsError

from reindicate.errors import ReindicateError, without_passwords
from reindicate_flows.commands import app, evidence, results, runs, simulation, study  # noqa: F401

FAILED, MISUSED, INTERRUPTED = 1, 2, 130
ALLOCATIONS_PER_COLLECTION = 50_000


def main(argv: Sequence[str] | None = None) -> int:
    if argv is None:
        _collect_garbage_less()
    try:
        app(sys.argv[1:] if argv is None else argv)
    except CycloptsError as error:
        return _stop(f"{error} See --help.", MISUSED)
    except (ReindicateError, OSError) as error:
        return _stop(str(error), FAILED)
    except KeyboardInterrupt:
        return _stop("interrupted", INTERRUPTED)
    return 0


def _collect_garbage_less() -> None:
    """By default Python spends a second searching the libraries' objects, on import and on exit."""
    gc.set_threshold(ALLOCATIONS_PER_COLLECTION)
    atexit.register(gc.freeze)


def _stop(message: str, status: int) -> int:
    print(f"reindicate: {without_passwords(message)}", file=sys.stderr)
    return status
