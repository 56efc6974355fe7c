"""Change what is published without making a new run."""

import shutil

from reindicate.evidence.joint import link_evidence
from reindicate.report import write_report
from reindicate.study import Study, StudyFolder
from reindicate.warehouse.results import publish
from reindicate.warehouse.results.history import delete_run, list_runs, require_run
from reindicate.warehouse.results.holdout import remember_holdouts
from reindicate.warehouse.results.postgres import publish_postgres, remove_from_postgres
from reindicate.warehouse.results.publish import is_behind_settings
from reindicate.warehouse.results.run import study_lock
from reindicate_flows.publishing import DRUG_MAP, tell_waiting
from reindicate_flows.steps import tell


def remove_run(folder: StudyFolder, study: Study, run_id: str) -> None:
    """From the warehouse, results.duckdb, PostgreSQL and every page that shows it."""
    with study_lock(folder, tell_waiting):
        require_run(folder, run_id)
        drawn_from = list_runs(folder).filter(kind="literature")["run_id"].last()
        # First, since a schema with a run that the study lacks is taken for another study's.
        if study.publish.postgres:
            remove_from_postgres(study.publish.postgres, run_id)
        if folder.results.exists():
            remember_holdouts(folder)
        delete_run(folder, run_id)
        (folder.root / f"report-{run_id}.html").unlink(missing_ok=True)
        if run_id == drawn_from:
            (folder.root / DRUG_MAP).unlink(missing_ok=True)
        _publish_again(folder, study)


def apply_present_settings(folder: StudyFolder, study: Study) -> None:
    """Called before published results are copied elsewhere."""
    if folder.results.exists() and is_behind_settings(folder, study):
        tell("Publishing again: the study's `publish` settings are stricter than its results.")
        with study_lock(folder, tell_waiting):
            _publish_again(folder, study)


def _publish_again(folder: StudyFolder, study: Study) -> None:
    link_evidence(folder, study)
    publish(folder, study)
    if list_runs(folder)["is_latest"].any():
        write_report(folder)
    else:
        folder.report.unlink(missing_ok=True)
    # Each run's page also shows the other runs of its time, as they were published then.
    shutil.rmtree(folder.private("reports"))
    for run_id in list_runs(folder)["run_id"]:
        if (page := folder.root / f"report-{run_id}.html").exists():
            write_report(folder, page, run_id)
    if study.publish.postgres:
        publish_postgres(folder, study.publish.postgres)
