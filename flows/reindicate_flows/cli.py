"""The `reindicate` command."""

import sys
from collections.abc import Sequence

from cyclopts import CycloptsError

from reindicate.errors import ReindicateError, without_passwords
from reindicate_flows.commands import app, evidence, results, runs, simulation, study  # noqa: F401

FAILED, MISUSED, INTERRUPTED = 1, 2, 130


def main(argv: Sequence[str] | None = None) -> int:
    try:
        app(sys.argv[1:] if argv is None else argv)
    except CycloptsError as error:
        return _stop(f"{error} See --help.", MISUSED)
    except (ReindicateError, OSError) as error:
        return _stop(str(error), FAILED)
    except KeyboardInterrupt:
        return _stop("interrupted", INTERRUPTED)
    return 0


def _stop(message: str, status: int) -> int:
    print(f"reindicate: {without_passwords(message)}", file=sys.stderr)
    return status
