"""Commands that start a study and screen it."""

import os
import shlex
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Literal

from reindicate.errors import ReindicateError
from reindicate_flows.commands import STUDY_FILE, StudyPath, app, read_study


@app.command
def init(
    directory: Path = Path(),
    /,
    *,
    template: Literal["screen", "cancer-survival", "head-to-head"] = "screen",
) -> None:
    """Write a commented study.yml into a folder.

    Args:
        template: A screen of every drug in coronary artery disease, a screen for survival in
            cancer, or a comparison of two drug classes.
    """
    from reindicate.study.template import write_template
    from reindicate.warehouse import write_dbt_project

    study_file = write_template(directory, template)
    write_dbt_project(directory)
    print(f"Wrote {study_file}. Point its `source` at your claims, then run:")
    print(f"  reindicate screen {shlex.quote(str(study_file))}")


@app.command
def screen(study: StudyPath = STUDY_FILE, /, *, dry_run: bool = False) -> None:
    """Refresh cohorts, emulate a trial for every drug, and publish the results.

    Args:
        dry_run: Show counts, attrition and power for each drug; train and publish nothing.
    """
    folder, settings = read_study(study)

    from reindicate_flows.launch import run_flow
    from reindicate_flows.screen import feasibility, screen

    run_flow(feasibility if dry_run else screen, folder, settings)


@app.command
def confirm(study: StudyPath = STUDY_FILE, /) -> None:
    """Test the last screen's candidates in the people held out from it (design.holdout)."""
    folder, settings = read_study(study)

    from reindicate_flows.confirm import confirm
    from reindicate_flows.launch import run_flow

    run_flow(confirm, folder, settings)


@app.command
def serve(
    studies: tuple[Path, ...] = (STUDY_FILE,),
    /,
    *,
    host: str = "127.0.0.1",
    port: int = 4200,
    schedule: str | None = None,
) -> None:
    """Start Prefect's UI (or join PREFECT_API_URL) with each study's flows ready to run.

    Args:
        studies: Each study's file, or the folder that holds it.
        host: Beyond loopback, PREFECT_SERVER_API_AUTH_STRING must be set.
        schedule: Also screen at these times: a cron expression, in UTC.
    """
    from reindicate_flows.server.catalog import flows_for
    from reindicate_flows.server.hosting import private_server

    served = dict(map(read_study, studies))
    for folder, study in served.items():
        if not flows_for(study):
            raise ReindicateError(
                f"{folder.study_file}: nothing to serve; add `source`, `literature` or `offlabel`"
            )
    server: AbstractContextManager[str]
    if joined := os.environ.get("PREFECT_API_URL"):
        server = nullcontext(joined.rstrip("/").removesuffix("/api"))
    else:
        print("Starting Prefect's server.", flush=True)
        server = private_server(list(served), host, port)
    with server as address:
        from reindicate_flows.server import deployments

        deployments.serve(served, address, schedule)
