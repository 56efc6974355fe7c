"""One Prefect flow run: started from a form, or recorded from the command line."""

import logging
import pkgutil
import signal
import threading
from collections.abc import Callable
from typing import Any

import prefect
from prefect.client.orchestration import get_client
from prefect.runtime import flow_run
from prefect.states import Completed, Running, State

from reindicate.errors import ReindicateError
from reindicate.study import Study, StudyFolder, load_study
from reindicate_flows.launch import Flow
from reindicate_flows.server.answers import answer
from reindicate_flows.server.catalog import ServedFlow
from reindicate_flows.server.display import PrefectDisplay
from reindicate_flows.steps import Display, current_display, displaying, tell

TOO_LATE = "It is too late to cancel: publishing has begun."


def prefect_flow(served: ServedFlow, folder: StudyFolder) -> prefect.Flow[..., State]:
    # Prefect passes only the parameters that a function's signature names.
    def start(
        drug: Any = None,
        design: Any = None,
        candidates: Any = None,
        comparator: Any = None,
        analysis: Any = None,
        outcomes: Any = None,
        eligibility: Any = None,
        disease: Any = None,
    ) -> State:
        return _run_from_form(served, folder)

    return prefect.flow(name=served.name, validate_parameters=False, persist_result=False)(start)


def _run_from_form(served: ServedFlow, folder: StudyFolder) -> State:
    display = PrefectDisplay(folder, Display())
    logger, was_signalled = prefect.get_run_logger(), False

    def on_sigterm(*_: object) -> None:
        nonlocal was_signalled
        was_signalled = True
        display.cancel()
        if not display.is_cancelled:
            # In a thread, since the signal may have come while this one was logging.
            threading.Thread(target=logger.warning, args=[TOO_LATE]).start()

    def work() -> None:
        signal.signal(signal.SIGTERM, on_sigterm)
        answered = answer(served.form, load_study(folder.study_file), flow_run.parameters)
        display.reword = answered.in_terms_of_form
        for key, change in answered.changes.items():
            tell(f"The form changed {key} {change}.")
        pkgutil.resolve_name(f"reindicate_flows.{served.function}")(folder, answered.study)

    state = _run(display, work)
    if was_signalled and not display.is_cancelled:
        # Prefect lets a run that is being cancelled end in no other way.
        with get_client(sync_client=True) as client:
            client.set_flow_run_state(flow_run.id, Running(), force=True)
    return state


def run_recorded(flow: Flow, folder: StudyFolder, study: Study) -> None:
    """A run from the command line, which the configured server records."""
    require_server()
    # The terminal has its own account of the run, and shows an error as one line.
    for handler in logging.getLogger().handlers + logging.getLogger("prefect").handlers:
        if isinstance(handler, logging.StreamHandler):
            handler.setLevel(logging.CRITICAL)

    @prefect.flow(name=flow.__name__, persist_result=False)
    def recorded() -> State:
        return _run(PrefectDisplay(folder, current_display()), lambda: flow(folder, study))

    if not (state := recorded(return_state=True)).is_completed():
        raise ReindicateError(str(state.message))


def _run(display: PrefectDisplay, work: Callable[[], None]) -> State:
    with displaying(display):
        state = display.attempt(work) or Completed(message=display.last_words)
    display.finish(state)
    return state


def require_server() -> None:
    with get_client(sync_client=True) as client:
        try:
            client.read_flows(limit=1)
        except Exception as error:  # The client raises from several HTTP libraries.
            raise ReindicateError(
                f"PREFECT_API_URL: no server answers, or it refused ({type(error).__name__}); "
                "start it, set PREFECT_API_AUTH_STRING, or unset PREFECT_API_URL"
            ) from None
