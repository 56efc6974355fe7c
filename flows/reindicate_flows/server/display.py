"""Show steps as Prefect tasks. Prefect is told their names and progress, never their data."""

import logging
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from prefect import get_run_logger, task
from prefect.cache_policies import NO_CACHE
from prefect.client.orchestration import get_client
from prefect.runtime import flow_run
from prefect.states import Cancelled, Failed, State

from reindicate.errors import ReindicateError
from reindicate.study import StudyFolder
from reindicate_flows.launch import redacting_errors
from reindicate_flows.server.artifacts import Artifact, escaped, markdown_table
from reindicate_flows.server.hosting import REPORTS_ADDRESS
from reindicate_flows.steps import Display, Result
from reindicate_flows.terminal import cell_text

if TYPE_CHECKING:
    import polars as pl

PUBLISHED = "published"
PROGRESS_SECONDS = 5

# Prefect would log the end of every step, and a step's error twice, as a Python object.
logging.getLogger("prefect.task_runs").addFilter(
    lambda record: not str(record.msg).startswith(("Finished in state", "Task run failed with"))
)


class PrefectDisplay(Display):
    def __init__(self, folder: StudyFolder, terminal: Display) -> None:
        """`terminal` shows the same run to the person who typed its command."""
        self._folder = folder
        self._terminal = terminal
        self._progress = Artifact("progress", "progress")
        self._results = Artifact("results", "markdown")
        self._step = ""
        self._progress_due = 0.0
        self._links: list[str] = []
        self._findings: list[str] = []
        self._preliminaries: list[str] = []
        self._is_saved = True
        self._is_publishing = False
        self.is_cancelled = False
        self.last_words: str | None = None
        self.reword: Callable[[str], str] = str

    def cancel(self) -> None:
        """A run that has begun to publish finishes. Any other stops as it would on Ctrl-C."""
        if not (self._is_publishing or self.is_cancelled):
            self.is_cancelled = True
            raise KeyboardInterrupt

    def attempt(self, work: Callable[[], object]) -> State | None:
        """The state in which the work ends, unless it succeeds. Raising would log a traceback."""
        try:
            if not self.is_cancelled:
                redacting_errors(work, self._folder)
        except ReindicateError as error:
            # DuckDB and dbt report an interruption as an error of their own.
            if not self.is_cancelled:
                return Failed(message=self.reword(str(error)))
        except KeyboardInterrupt:
            if not self.is_cancelled:
                raise
        return Cancelled(message="Nothing was published.") if self.is_cancelled else None

    def run(self, name: str, work: Callable[[], Result]) -> Result:
        outcome: list[Result] = []

        # With no arguments and no result, there is nothing for Prefect to store.
        @task(name=name, task_run_name=name, cache_policy=NO_CACHE, persist_result=False)
        def run_step() -> State | None:
            self._step, self._progress_due = name, time.monotonic() + PROGRESS_SECONDS
            self._show_progress(0, name)
            return self.attempt(lambda: outcome.append(work()))

        def run_task() -> Result:
            if not (state := run_step(return_state=True)).is_completed():
                raise ReindicateError(str(state.message))
            return outcome[0]

        return self._terminal.run(name, run_task)

    def progress(self, share: float) -> None:
        self._terminal.progress(share)
        if time.monotonic() > self._progress_due:
            self._progress_due = time.monotonic() + PROGRESS_SECONDS
            self._show_progress(share, f"{self._step}: {share:.0%}")

    def tell(self, text: str, is_warning: bool) -> None:
        self._terminal.tell(text, is_warning)
        get_run_logger().log(logging.WARNING if is_warning else logging.INFO, cell_text(text))
        self._add("**Warning:** " * is_warning + escaped(text))

    def show(self, title: str, table: "pl.DataFrame") -> None:
        self._terminal.show(title, table)
        self._add(f"### {escaped(title)}\n\n{markdown_table(table)}")

    def draw(self, title: str, make_image: Callable[[], str]) -> None:
        self._add(f"### {escaped(title)}\n\n![{escaped(title)}]({make_image()})")

    @contextmanager
    def publishing(self) -> Iterator[None]:
        self._is_publishing = True
        yield
        with get_client(sync_client=True) as client:
            client.update_flow_run(flow_run.id, tags=[*flow_run.tags, PUBLISHED])

    def link(self, keep_pages: Callable[[], dict[str, Path]]) -> None:
        lines = []
        for title, path in keep_pages().items():
            if address := os.environ.get(REPORTS_ADDRESS):
                route = f"/reports/{path.parent.name}/{path.name}"
                lines.append(f"{title} of this run: {address}{route}")
                self._links.append(f"**[{title} of this run]({route})**")
            else:
                lines.append(f"{title} of this run: {path}")
                self._links.append(escaped(lines[-1]))
            get_run_logger().info(lines[-1])
        self.last_words, self._is_saved = lines[0], False

    def finish(self, state: State) -> None:
        if state.is_failed():
            get_run_logger().error(state.message)
        self._progress.set(100 * state.is_completed(), f"{state.name}. {state.message or ''}")
        self._save_results()

    def _show_progress(self, share: float, text: str) -> None:
        get_run_logger().info(text)
        self._progress.set(round(100 * share), text)
        self._save_results()

    def _add(self, block: str) -> None:
        (self._findings if self._is_publishing else self._preliminaries).append(block)
        self._is_saved = False

    def _save_results(self) -> None:
        if not self._is_saved:
            page = "\n\n".join(self._links + self._findings + self._preliminaries)
            self._results.set(page, "The report's link, tables and plots")
            self._is_saved = True
