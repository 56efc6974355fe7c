"""Deploy each study's flows in Prefect's UI, and run those that are started there."""

import asyncio
import re
import socket
from collections import Counter
from contextlib import suppress
from uuid import UUID

import httpx
from prefect.client.orchestration import PrefectClient, get_client
from prefect.client.schemas.actions import DeploymentScheduleCreate, DeploymentUpdate
from prefect.client.schemas.filters import DeploymentFilter, FlowFilter, FlowRunFilter
from prefect.client.schemas.responses import DeploymentResponse
from prefect.client.schemas.schedules import CronSchedule
from prefect.runner import Runner
from prefect.states import Completed, State

from reindicate.errors import ReindicateError, without_passwords
from reindicate.fingerprints import fingerprint
from reindicate.study import Study, StudyFolder, load_study
from reindicate_flows.server.catalog import FLOWS, ServedFlow, flows_for
from reindicate_flows.server.display import PUBLISHED
from reindicate_flows.server.flow_runs import prefect_flow, require_server
from reindicate_flows.server.forms import Form
from reindicate_flows.server.stopping import StoppableRunner

POLL_SECONDS = 1
COMMAND_LINE_SCHEDULE = "command-line"
SCHEDULE_FIELDS = {"active", "parameters", "slug", "max_scheduled_runs"}


class ServedStudy:
    def __init__(self, folder: StudyFolder, study: Study, name: str) -> None:
        self.folder, self.study, self.name = folder, study, name
        # Kept as each deployment's version, to find it again after the study is renamed.
        self.identity = fingerprint(socket.gethostname(), folder.study_file.resolve())
        self.forms: dict[UUID, Form] = {}

    async def fill_in_forms(self, client: PrefectClient, study: Study) -> None:
        for deployment_id, form in self.forms.items():
            update = DeploymentUpdate(
                parameter_openapi_schema=form.schema(study), parameters=form.prefilled(study)
            )
            await client.update_deployment(deployment_id, update)
        self.study = study


def serve(studies: dict[StudyFolder, Study], address: str, cron: str | None) -> None:
    """Until SIGINT, SIGTERM or SIGHUP, which stop the runs in progress too."""
    try:
        schedule = CronSchedule(cron=cron) if cron else None
    except ValueError:
        raise ReindicateError(
            f"--schedule: {cron!r} is not a cron expression; '0 6 * * 1' is Mondays at 06:00"
        ) from None
    require_server()
    uses = Counter(_plain(study.name) for study in studies.values())
    served = []
    for position, (folder, study) in enumerate(studies.items(), start=1):
        name = _plain(study.name)
        served.append(ServedStudy(folder, study, name + f" ({position})" * (uses[name] > 1)))
    asyncio.run(_serve(served, address, schedule))


async def _serve(studies: list[ServedStudy], address: str, cron: CronSchedule | None) -> None:
    runner = StoppableRunner(name="reindicate", query_seconds=POLL_SECONDS, prefetch_seconds=0)
    async with get_client() as client:
        for flow in FLOWS:
            await _deploy(client, runner, flow, studies, cron if flow.name == "screen" else None)
        for served in studies:
            await served.fill_in_forms(client, served.study)
            print(f"{served.name}: {', '.join(flow.name for flow in flows_for(served.study))}")
        runner.stop_on_signals()
        page = without_passwords(f"{address}/deployments")
        print(f"Open {page} to start a run. Ctrl-C stops serving.", flush=True)
        upkeep = asyncio.create_task(_keep_current(client, studies))
        await runner.start()
        upkeep.cancel()
        await _complete_published_runs(client, studies)


async def _deploy(
    client: PrefectClient,
    runner: Runner,
    flow: ServedFlow,
    studies: list[ServedStudy],
    cron: CronSchedule | None,
) -> None:
    """Each study's new deployment takes over the schedules of its old one, whatever its name."""
    existing = await client.read_deployments(flow_filter=FlowFilter(name={"any_": [flow.name]}))
    identities = {served.identity for served in studies}
    replaced: set[UUID] = set()
    for served in studies:
        name = f"{flow.name} - {served.name}"
        earlier = [
            each
            for each in existing
            if each.version == served.identity
            # The study has moved, or a release without identities deployed it.
            or (each.version not in identities and each.name in (name, served.name))
        ]
        replaced |= {each.id for each in earlier}
        if flow in flows_for(served.study):
            deployment_id = await runner.aadd_flow(
                prefect_flow(flow, served.folder),
                name=name,
                description=flow.description,
                version=served.identity,
                schedules=await _schedules(client, earlier, cron),
            )
            served.forms[deployment_id] = flow.form
    for deployment_id in replaced.difference(*(served.forms for served in studies)):
        await client.delete_deployment(deployment_id)


async def _schedules(
    client: PrefectClient, earlier: list[DeploymentResponse], cron: CronSchedule | None
) -> list[DeploymentScheduleCreate]:
    """Those added in the UI are kept. The command line's lasts as long as it is given."""
    kept = [DeploymentScheduleCreate(schedule=cron, slug=COMMAND_LINE_SCHEDULE)] if cron else []
    for deployment in earlier:
        for each in deployment.schedules:
            if each.slug == COMMAND_LINE_SCHEDULE or (
                each.schedule == cron and not each.parameters
            ):
                await client.delete_deployment_schedule(deployment.id, each.id)
            else:
                fields = each.model_dump(include=SCHEDULE_FIELDS, exclude_none=True)
                kept.append(DeploymentScheduleCreate(schedule=each.schedule, **fields))
    return kept


async def _keep_current(client: PrefectClient, studies: list[ServedStudy]) -> None:
    """A form's old values would otherwise undo an edit of study.yml, in every later run."""
    while True:
        await asyncio.sleep(POLL_SECONDS)
        for served in studies:
            # A run reports a bad study itself, and a server that is away is tried again.
            with suppress(ReindicateError, httpx.HTTPError):
                if (study := load_study(served.folder.study_file)) != served.study:
                    await served.fill_in_forms(client, study)
        await _complete_published_runs(client, studies)


async def _complete_published_runs(client: PrefectClient, studies: list[ServedStudy]) -> None:
    """Prefect marks every run that it was asked to cancel as cancelled, even one that published."""
    with suppress(httpx.HTTPError):
        runs = await client.read_flow_runs(
            deployment_filter=DeploymentFilter(
                id={"any_": [each for served in studies for each in served.forms]}
            ),
            flow_run_filter=FlowRunFilter(
                tags={"all_": [PUBLISHED]}, state={"type": {"any_": ["CANCELLED"]}}
            ),
        )
        for run in runs:
            state: State = Completed(message="Published: it was too late to cancel.")
            await client.set_flow_run_state(run.id, state, force=True)


def _plain(name: str) -> str:
    """Prefect refuses some characters in names, and reads others as templates."""
    return re.sub(r"[^\w .,-]+", "-", name).strip(" -.")[:100] or "study"
