"""How every flow starts and ends."""

import errno
import os
import shutil
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

import polars as pl

from reindicate.errors import ReindicateError
from reindicate.evidence.joint import link_evidence, study_diseases, study_facts
from reindicate.runners import reuse_freed_memory
from reindicate.study import Study, StudyFolder
from reindicate.warehouse.connection import WarehouseBusyError, connect
from reindicate.warehouse.results import Run, publish, save_run, start_run
from reindicate.warehouse.results.postgres import connect_target, publish_postgres
from reindicate.warehouse.stored.tables import ONE_DRUG
from reindicate_flows.cluster import using_cluster
from reindicate_flows.steps import current_display, step, tell, timing_steps

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
WAREHOUSE_WAIT_SECONDS = 1800
PUBLISH_STEP = "Publish results"
DRUG_MAP = "drug_map.html"


def tell_waiting() -> None:
    tell("Waiting for another run of this study to finish.")


@contextmanager
def recorded_run(folder: StudyFolder, study: Study, kind: str) -> Iterator[Run]:
    """Holds the study's lock, and times the steps inside."""
    reuse_freed_memory()
    try:
        with start_run(folder, study, kind, tell_waiting) as run, timing_steps(run.timings):
            if study.knowledge.indications or study.knowledge.drugs:
                _read_knowledge(folder, study)
            with using_cluster(folder, study):
                yield run
            if PUBLISH_STEP in run.timings:
                current_display().link(partial(_keep_pages, run))
    except Exception as error:
        # DuckDB, polars and numpy each report a full disk as an error of their own.
        if not any(os.strerror(code) in str(error) for code in NO_ROOM):
            raise
        raise ReindicateError(
            f"{folder.root}: the disk is full; free some space and run again "
            "(published results are whole)"
        ) from None


@step("Read drug knowledge")
def _read_knowledge(folder: StudyFolder, study: Study) -> None:
    """Every publication needs it, so a bad file should stop the run before its work."""
    study_diseases(folder, study)
    study_facts(folder, study)


def check_destinations(study: Study) -> None:
    """Fail before the work, not after it."""
    if study.publish.postgres:
        connect_target(study.publish.postgres).close()


def publish_run(
    run: Run,
    frames: Mapping[str, pl.DataFrame] | None = None,
    copies: Mapping[str, str] | None = None,
) -> None:
    with current_display().publishing(), ExitStack() as held_open:

        def store() -> None:
            # One opening serves all three steps, since each would read and write the catalogue.
            _when_free(lambda: held_open.enter_context(connect(run.folder)))
            save_run(run, frames or {}, copies or {})

        step("Store results")(store)()
        step("Link evidence")(link_evidence)(run.folder, run.study)
        step(PUBLISH_STEP)(publish)(run.folder, run.study)
    if run.kind != ONE_DRUG:
        _write_report(run.folder)
    if run.study.publish.postgres:
        step("Publish to PostgreSQL")(publish_postgres)(run.folder, run.study.publish.postgres)


def _when_free(open_warehouse: Callable[[], object]) -> None:
    """The warehouse is left open to others during training, so a `dbt run` may now have it."""
    for second in range(WAREHOUSE_WAIT_SECONDS):
        try:
            open_warehouse()
            return
        except WarehouseBusyError:
            if second == 0:
                tell("Waiting for another program to close the warehouse.")
            time.sleep(1)
    open_warehouse()


@step("Write report")
def _write_report(folder: StudyFolder) -> None:
    from reindicate.report import write_report

    write_report(folder)


def _keep_pages(run: Run) -> dict[str, Path]:
    """The next run overwrites the pages beside the study, so this one gets copies, by title."""
    from reindicate.report import write_report

    kept = run.folder.private("reports") / run.run_id
    kept.mkdir()
    if run.kind == ONE_DRUG:
        return {"Report": write_report(run.folder, kept / run.folder.report.name, run.run_id)}
    pages = {"Report": run.folder.report, "Drug map": run.folder.root / DRUG_MAP}
    return {
        title: shutil.copyfile(page, kept / page.name)
        for title, page in pages.items()
        if page.exists()
    }
