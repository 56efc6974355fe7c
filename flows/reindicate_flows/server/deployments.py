"""Deploy each study's flows in Prefect's UI, and run those that are started there."""

import asyncio
import pkgutil
import re
import signal
import sys
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from uuid import UUID

import httpx
import prefect
import prefect.runtime
from prefect.client.orchestration import get_client
from prefect.client.schemas.actions import DeploymentUpdate
from prefect.runner import Runner
from prefect.schedules import Cron

from reindicate.errors import ReindicateError
from reindicate.study import Study, StudyFolder, load_study
from reindicate_flows.server.catalog import ServedFlow, flows_for
from reindicate_flows.server.display import require_server, run_as_tasks
from reindicate_flows.server.forms import Form

POLL_SECONDS = 1


@dataclass(frozen=True)
class Deployed:
    deployment_id: UUID
    form: Form

    async def fill_in(self, study: Study) -> None:
        update = DeploymentUpdate(
            parameter_openapi_schema=self.form.schema(), parameters=self.form.prefilled(study)
        )
        async with get_client() as client:
            await client.update_deployment(self.deployment_id, update)


def serve(studies: dict[StudyFolder, Study], address: str, cron: str | None) -> None:
    """Until SIGINT, SIGTERM or SIGHUP, which stop the runs in progress too."""
    if cron:
        try:
            Cron(cron)
        except ValueError:
            raise ReindicateError(
                f"--schedule: {cron!r} is not a cron expression; '0 6 * * 1' is Mondays at 06:00"
            ) from None
    require_server()
    asyncio.run(_serve(studies, address, cron))


async def _serve(studies: dict[StudyFolder, Study], address: str, cron: str | None) -> None:
    runner = Runner(name="reindicate", query_seconds=POLL_SECONDS, prefetch_seconds=0)
    uses = Counter(_plain(study.name) for study in studies.values())
    deployed: dict[StudyFolder, list[Deployed]] = {}
    for position, (folder, study) in enumerate(studies.items(), start=1):
        name = _plain(study.name)
        name += f" ({position})" if uses[name] > 1 else ""
        flows = flows_for(study)
        deployed[folder] = [
            await _deploy(runner, flow, folder, study, name, cron) for flow in flows
        ]
        print(f"{name}: {', '.join(flow.name for flow in flows)}")
    # Once started, Prefect's runner takes SIGTERM over, and stops gracefully on that alone.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    for stop in (signal.SIGINT, signal.SIGHUP):
        signal.signal(stop, lambda *_: signal.raise_signal(signal.SIGTERM))
    print(f"Open {address}/deployments to start a run. Ctrl-C stops serving.", flush=True)
    watchers = [
        asyncio.create_task(_keep_forms_current(folder, study, deployed[folder]))
        for folder, study in studies.items()
    ]
    await runner.start()
    for watcher in watchers:
        watcher.cancel()


async def _deploy(
    runner: Runner, flow: ServedFlow, folder: StudyFolder, study: Study, name: str, cron: str | None
) -> Deployed:
    # Prefect passes only the parameters that a function's signature names.
    def start(
        drug: Any = None,
        candidates: Any = None,
        disease: Any = None,
        outcomes: Any = None,
        eligibility: Any = None,
        comparator: Any = None,
        design: Any = None,
        analysis: Any = None,
    ) -> None:
        answers = prefect.runtime.flow_run.parameters
        filled_in = flow.form.applied(load_study(folder.study_file), answers)
        run_as_tasks(pkgutil.resolve_name(flow.steps), folder, filled_in)

    deployment_id = await runner.aadd_flow(
        prefect.flow(name=flow.name, validate_parameters=False, persist_result=False)(start),
        name=name,
        description=flow.description,
        cron=cron if flow.name == "screen" else None,
    )
    deployed = Deployed(deployment_id, flow.form)
    await deployed.fill_in(study)
    return deployed


async def _keep_forms_current(
    folder: StudyFolder, shown: Study, deployments: Sequence[Deployed]
) -> None:
    """Old defaults would otherwise undo an edit of study.yml, in every form and schedule."""
    while True:
        await asyncio.sleep(POLL_SECONDS)
        try:
            study = load_study(folder.study_file)
        except ReindicateError:
            continue  # A run started now reports the problem.
        if study != shown:
            # A server that is away is tried again.
            with suppress(httpx.HTTPError):
                for deployed in deployments:
                    await deployed.fill_in(study)
                shown = study


def _plain(name: str) -> str:
    """Prefect refuses some characters in names, and reads others as templates."""
    return re.sub(r"[^\w .,-]+", "-", name).strip(" -.")[:100] or "study"
