"""Start a flow. An unexpected error may quote a patient's row, so only a private log gets it."""

import os
import traceback
from collections.abc import Callable
from typing import TypeVar

from reindicate.errors import ReindicateError
from reindicate.study import Study, StudyFolder

Flow = Callable[[StudyFolder, Study], None]
Result = TypeVar("Result")

DUCKDB_ON_CTRL_C = "Query interrupted"


def run_flow(flow: Flow, folder: StudyFolder, study: Study) -> None:
    """Run it in this process. With PREFECT_API_URL set, that server records the run as well."""
    if os.environ.get("PREFECT_API_URL"):
        from reindicate_flows.server.flow_runs import run_recorded

        run_recorded(flow, folder, study)
    else:
        redacting_errors(lambda: flow(folder, study), folder)


def redacting_errors(work: Callable[[], Result], folder: StudyFolder) -> Result:
    try:
        return work()
    except (ReindicateError, OSError) as error:
        message = str(error)
    except Exception as error:
        cause = error.__context__ or error.__cause__
        if isinstance(cause, KeyboardInterrupt) or str(error) == DUCKDB_ON_CTRL_C:
            raise KeyboardInterrupt from None
        log = folder.private("logs") / "error.log"
        log.write_text("".join(traceback.format_exception(error)), encoding="utf-8")
        message = f"stopped by an unexpected {type(error).__name__}; the details are in {log}"
    # Raised out here, it carries no trace of the first error.
    raise ReindicateError(message)
