"""Build dbt's models in this process, from a private project inside the study's folder."""

import re
import shutil
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection

from reindicate.errors import ReindicateError
from reindicate.ingest.files.scans import USER_MESSAGE
from reindicate.study import Study, StudyFolder, load_study
from reindicate.warehouse.connection import connect, make_private_wal
from reindicate.warehouse.inputs import load_inputs
from reindicate.warehouse.project import (
    DBT_PACKAGE,
    PACKAGE_LINK,
    STUDY_PROJECT,
    link,
    repair_dbt_project,
    unlink,
)
from reindicate.warehouse.recordings import Recording
from reindicate.warehouse.replay import StatementError, replay

QUIET_AND_LEAN = (
    "--log-level=none",
    "--log-level-file=none",
    "--no-write-json",
    "--no-send-anonymous-usage-stats",
    "--no-version-check",
)
# DuckDB's kind of error starts a line. Elsewhere, a message may hold any words of a path.
ERROR_KIND = re.compile(r"^\s*(Out of Memory|Conversion) Error:", re.MULTILINE)

# dbt keeps its flags and adapters in globals.
_one_at_a_time = threading.Lock()
# Tells the plugin, which dbt creates, what this process is building.
in_progress: list[StudyFolder] = []


def run_dbt(
    folder: StudyFolder,
    select: Sequence[str] = (),
    *,
    study: Study | None = None,
    command: str = "run",
    read_claims: bool | None = None,
) -> None:
    """Run the selected models, or all. Claims files are read only for all, unless asked for."""
    study = study or load_study(folder.study_file)
    with connect(folder) as connection:
        load_inputs(connection, study, folder, not select if read_claims is None else read_claims)
        if command == "run":
            build_models(connection, folder, study, select)
        else:
            _invoke_dbt(folder, study, command, select)


def build_models(
    connection: DuckDBPyConnection, folder: StudyFolder, study: Study, select: Sequence[str]
) -> None:
    """Do what `dbt run --select` does, on a warehouse whose inputs are loaded."""
    repair_dbt_project(folder.root)
    # A study's own Jinja may read the database, the clock or the environment.
    if _has_own_models(study):
        _invoke_dbt(folder, study, "run", select)
        return
    recording = Recording(select)
    if (statements := recording.load()) is None:
        recording.save(_invoke_dbt(folder, study, "run", select), folder.private("dbt"))
        return
    try:
        replay(connection, statements, folder)
    except StatementError as error:
        raise ReindicateError(_explained([str(error)], folder)) from None


def _has_own_models(study: Study) -> bool:
    return bool(study.source and study.source.format == "custom")


def _invoke_dbt(
    folder: StudyFolder, study: Study, command: str, select: Sequence[str]
) -> Sequence[Any]:
    """Call dbt on a warehouse that this process holds open, and return its results."""
    from dbt.adapters.duckdb.connections import DuckDBConnectionManager
    from dbt.cli.main import dbtRunner

    project = _private_project(folder, study)
    arguments = [
        command,
        *(["--select", *select] if select else []),
        f"--project-dir={project}",
        f"--profiles-dir={project}",
        f"--log-path={folder.private('logs')}",
        # Stated, so that the DBT_ variables of someone's other dbt work do not apply.
        "--profile=reindicate",
        "--target=study",
        "--target-path=target",
    ]
    with _one_at_a_time:
        in_progress.append(folder)
        try:
            outcome = dbtRunner().invoke([*arguments, *QUIET_AND_LEAN])
        finally:
            in_progress.clear()
            DuckDBConnectionManager.close_all_connections()
            make_private_wal(folder)  # dbt ends with a checkpoint.
    if isinstance(outcome.exception, KeyboardInterrupt):
        raise outcome.exception
    results = getattr(outcome.result, "results", [])
    if not outcome.success:
        raise ReindicateError(_explained(_failures(results) or [str(outcome.exception)], folder))
    return results


def _private_project(folder: StudyFolder, study: Study) -> Path:
    project = folder.private("dbt")
    shutil.copytree(STUDY_PROJECT, project, copy_function=shutil.copyfile, dirs_exist_ok=True)
    link(project / PACKAGE_LINK, DBT_PACKAGE)
    for name in ("models", "macros"):
        if _has_own_models(study):
            link(project / name, folder.root / name)
        else:
            unlink(project / name)
    return project


def _failures(results: Sequence[Any]) -> list[str]:
    return [
        f"{result.node.name}: {result.message}"
        for result in results
        # The fault of an ephemeral model is given as the reason for skipping its children.
        if result.status in ("error", "fail") or (result.status == "skipped" and result.message)
    ]


def _explained(failures: Sequence[str], folder: StudyFolder) -> str:
    """One line about the first failure, which quotes no data. The private log gets them all."""
    log = folder.private("logs") / "dbt.log"
    log.write_text("\n\n".join(failures), encoding="utf-8")
    message = failures[0]
    if written := USER_MESSAGE.search(message):
        return written[1]
    kinds = ERROR_KIND.findall(message)
    if "Out of Memory" in kinds:
        return f"{folder.study_file}: the build ran out of memory; raise source.memory_limit_gb"
    if "Conversion" in kinds:
        # It quotes a value from the data.
        message = f"{message.partition(':')[0]}: a value has the wrong type"
    return f"dbt stopped at {' '.join(message.split())[:400]}; see {log}"
