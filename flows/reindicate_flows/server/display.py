"""Run steps as Prefect tasks. Prefect is told their names and progress, never their data."""

import logging
import re
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, cast
from uuid import UUID

from prefect import artifacts, flow, get_run_logger, task
from prefect.cache_policies import NO_CACHE
from prefect.client.orchestration import get_client

from reindicate.errors import ReindicateError
from reindicate.study import Study, StudyFolder
from reindicate_flows.launch import Flow, redacting_errors
from reindicate_flows.steps import Display, Result, current_display, displaying
from reindicate_flows.terminal import cell_text

if TYPE_CHECKING:
    import polars as pl

PROGRESS_STEP = 0.05


class PrefectDisplay(Display):
    """`terminal` shows the same run to the person who typed its command."""

    def __init__(self, folder: StudyFolder, terminal: Display | None) -> None:
        self._folder = folder
        self._terminal = terminal
        self._step = ""
        self._bar: UUID | None = None
        self._shown_share = 0.0

    def run(self, name: str, work: Callable[[], Result]) -> Result:
        outcome: list[Result] = []

        # With no arguments and no return value, there is nothing for Prefect to store.
        @task(name=name, task_run_name=name, cache_policy=NO_CACHE, persist_result=False)
        def run_step() -> None:
            self._step, self._bar, self._shown_share = name, None, 0.0
            outcome.append(redacting_errors(work, self._folder))
            if self._bar:
                artifacts.update_progress_artifact(self._bar, 100)

        if self._terminal:
            self._terminal.run(name, run_step)
        else:
            run_step()
        return outcome[0]

    def progress(self, share: float) -> None:
        if self._terminal:
            self._terminal.progress(share)
        if self._bar is None:
            bar = artifacts.create_progress_artifact(100 * share, **_labels(self._step))
            self._bar = cast(UUID, bar)
        elif share - self._shown_share >= PROGRESS_STEP:
            artifacts.update_progress_artifact(self._bar, 100 * share)
            self._shown_share = share

    def tell(self, text: str, is_warning: bool) -> None:
        if self._terminal:
            self._terminal.tell(text, is_warning)
        get_run_logger().log(logging.WARNING if is_warning else logging.INFO, cell_text(text))

    def show(self, title: str, table: "pl.DataFrame") -> None:
        if self._terminal:
            self._terminal.show(title, table)
        rows = [
            {name: cell_text(value) for name, value in row.items()}
            for row in table.iter_rows(named=True)
        ]
        artifacts.create_table_artifact(rows, **_labels(title))

    def draw(self, title: str, make_image: Callable[[], str]) -> None:
        artifacts.create_image_artifact(make_image(), **_labels(title))


def run_as_tasks(
    steps: Flow, folder: StudyFolder, study: Study, terminal: Display | None = None
) -> None:
    with displaying(PrefectDisplay(folder, terminal)):
        redacting_errors(partial(steps, folder, study), folder)


def run_recorded(steps: Flow, folder: StudyFolder, study: Study) -> None:
    """A run from the command line, which the configured server records."""
    require_server()
    # The terminal has its own account of the run, and shows an error as one line.
    for handler in logging.getLogger().handlers + logging.getLogger("prefect").handlers:
        if isinstance(handler, logging.StreamHandler):
            handler.setLevel(logging.CRITICAL)

    @flow(name=getattr(steps, "func", steps).__name__, persist_result=False)
    def recorded() -> None:
        run_as_tasks(steps, folder, study, terminal=current_display())

    recorded()


def require_server() -> None:
    with get_client(sync_client=True) as client:
        try:
            client.read_flows(limit=1)
        except Exception as error:  # The client raises from several HTTP libraries.
            raise ReindicateError(
                f"PREFECT_API_URL: no server answers, or it refused ({type(error).__name__}); "
                "start it, set PREFECT_API_AUTH_STRING, or unset PREFECT_API_URL"
            ) from None


def _labels(title: str) -> dict[str, Any]:
    """Keys take lower-case letters, digits and dashes. Descriptions are read as Markdown."""
    return {
        "key": "-".join(re.findall("[a-z0-9]+", title.lower()))[:100] or None,
        "description": re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", cell_text(title)),
    }
