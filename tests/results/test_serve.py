"""`reindicate serve`, with a real Prefect server and a real browser."""

import contextlib
import json
import os
import re
import shutil
import signal
import socket
import subprocess
import time

import httpx
import psutil
import pytest
from playwright.sync_api import expect, sync_playwright

from reindicate.errors import ReindicateError
from reindicate.study import load_study
from reindicate.warehouse.results.run import study_lock
from reindicate_flows.launch import redacting_errors
from reindicate_flows.server.forms import Form
from tests.results.made_up import AWKWARD_NAMES, query
from tests.results.processes import COMMAND, free_port, reindicate
from tests.results.studies import STUDY_NAME, edit_study, latest_estimates, own_copy

PATIENCE_SECONDS = 120
NO_SERVER = {name: value for name, value in os.environ.items() if not name.startswith("PREFECT")}


class Served:
    def __init__(self, folder):
        self.folder, port = folder, free_port()
        self.address = f"http://127.0.0.1:{port}"
        self.process = subprocess.Popen(
            [*COMMAND, "serve", folder.study_file, f"--port={port}"],
            env=NO_SERVER,
            stdout=subprocess.PIPE,
            text=True,
        )
        assert any("Ctrl-C" in line for line in self.process.stdout)

    def find(self, things, **filters):
        return self.post(f"/{things}/filter", filters)

    def post(self, path, body):
        with httpx.Client(base_url=f"{self.address}/api", trust_env=False) as api:
            token = api.get("/csrf-token", params={"client": "test"}).json()["token"]
            headers = {"Prefect-Csrf-Token": token, "Prefect-Csrf-Client": "test"}
            return api.post(path, json=body, headers=headers).json()

    def deployment(self, flow):
        [found] = self.find("deployments", flows={"name": {"any_": [flow]}})
        return found


def eventually(check):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (result := check()):
        assert time.monotonic() < deadline
        time.sleep(0.5)
    return result


@pytest.fixture(scope="module")
def served(first_screen, tmp_path_factory):
    served = Served(own_copy(first_screen[0], tmp_path_factory.mktemp("served")))
    yield served
    served.process.terminate()
    served.process.communicate()


@pytest.fixture
def page():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        page.set_default_timeout(PATIENCE_SECONDS * 1000)
        expect.set_options(timeout=60_000)
        yield page


def test_a_screen_started_from_the_form_is_published_with_its_artifacts(served, page):
    outside = []
    page.route(
        lambda url: not url.startswith(("file:", served.address)),
        lambda route: (outside.append(route.request.url), route.abort()),
    )
    page.goto(f"{served.address}/deployments/deployment/{served.deployment('screen')['id']}/run")
    expect(page.get_by_label("min_users")).to_have_value("40")
    page.get_by_label("fdr").fill("0.2")
    with page.expect_response("**/create_flow_run"):
        page.get_by_role("button", name="Submit").click()

    [run] = eventually(lambda: [run for run in served.find("flow_runs") if run["end_time"]])
    assert run["state_type"] == "COMPLETED", run["state"]["message"]
    study = json.loads(query(served.folder, "select study from latest_runs").item())
    assert (study["name"], study["analysis"]["fdr"]) == (STUDY_NAME, 0.2)
    assert set(AWKWARD_NAMES) <= set(latest_estimates(served.folder)["drug_name"])
    tasks = {"Refresh cohorts", "Estimate effects", "Publish results"}
    eventually(lambda: tasks <= {task["name"] for task in served.find("task_runs")})
    artifacts = served.find("artifacts")
    assert {artifact["type"] for artifact in artifacts} == {"table", "image", "progress"}

    page.goto(f"{served.address}/runs/flow-run/{run['id']}")
    expect(page.get_by_text("Completed").first).to_be_visible()
    [ranking] = [artifact for artifact in artifacts if "Verdict" in str(artifact["data"])]
    page.goto(f"{served.address}/artifacts/artifact/{ranking['id']}")
    for name in AWKWARD_NAMES:
        expect(page.get_by_role("cell", name=name)).to_be_visible()

    page.goto("about:blank")
    errors = []
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    page.on("pageerror", errors.append)
    page.goto(served.folder.report.as_uri())
    expect(page.get_by_text(STUDY_NAME).first).to_be_visible()
    assert (errors, outside) == ([], [])


@pytest.mark.skipif(os.getuid() != 0, reason="only root can act as another user")
def test_without_a_password_other_users_of_the_machine_are_turned_away(served):
    def status_for(user):
        # A socket belongs to whoever made it.
        os.seteuid(user)
        try:
            caller = socket.socket()
        finally:
            os.seteuid(0)
        with caller, contextlib.suppress(ConnectionError):
            caller.connect(("127.0.0.1", httpx.URL(served.address).port))
            caller.sendall(b"GET /api/health HTTP/1.1\r\nHost: localhost\r\n\r\n")
            return caller.recv(12)
        return b""

    assert [status_for(user) for user in (0, 65534)] == [b"HTTP/1.1 200", b""]


def test_the_form_follows_an_edit_of_the_study(served):
    edit_study(served.folder, analysis={"fdr": 0.2})
    eventually(lambda: served.deployment("one drug")["parameters"]["analysis"]["fdr"] == 0.2)


def test_the_command_line_records_its_run_on_a_configured_server(served):
    environment = NO_SERVER | {
        "PREFECT_API_URL": f"{served.address}/api",
        "PREFECT_HOME": str(served.folder.root / "client"),
    }
    finished = reindicate("screen", served.folder.study_file, "--dry-run", env=environment)
    assert (finished.returncode, finished.stderr) == (0, "")
    assert "Detectable difference" in finished.stdout
    eventually(lambda: "Size trials" in {task["name"] for task in served.find("task_runs")})


def test_ctrl_c_during_a_run_leaves_no_process(served):
    with study_lock(served.folder):
        path = f"/deployments/{served.deployment('one drug')['id']}/create_flow_run"
        served.post(path, {"parameters": {"drug": AWKWARD_NAMES[0]}})
        eventually(lambda: any("Waiting" in log["message"] for log in served.find("logs")))
        children = psutil.Process(served.process.pid).children(recursive=True)
        served.process.send_signal(signal.SIGINT)
        served.process.communicate(timeout=PATIENCE_SECONDS)
    assert len(children) >= 2
    assert served.process.returncode == 0
    psutil.wait_procs(children, timeout=5)
    assert not [
        child for child in children if child.is_running() and child.status() != psutil.STATUS_ZOMBIE
    ]


def test_serving_beyond_loopback_needs_a_password(first_screen):
    finished = reindicate("serve", first_screen[0].study_file, "--host=0.0.0.0", env=NO_SERVER)
    assert finished.returncode == 1
    assert re.fullmatch(r"[^\n]*PREFECT_SERVER_API_AUTH_STRING[^\n]*\n", finished.stderr)


def test_a_form_changes_its_own_sections_only_and_names_no_new_file(first_screen):
    study, form = load_study(first_screen[0].study_file), Form(("outcomes",), asks_for_drug=True)
    answers = form.prefilled(study) | {"drug": "aspirin", "publish": {"min_cell_count": 0}}
    filled_in = form.applied(study, answers)
    assert filled_in.candidates.only == ["aspirin"]
    assert filled_in.model_dump(exclude={"candidates"}) == study.model_dump(exclude={"candidates"})
    with pytest.raises(ReindicateError, match="cannot name a new file"):
        form.applied(study, answers | {"outcomes": [{"name": "x", "file": "claims/demo.csv"}]})


def test_an_unexpected_error_reaches_prefect_without_its_text(screened):
    with pytest.raises(ReindicateError, match="unexpected ValueError") as raised:
        redacting_errors(lambda: int("patient 4711"), screened)
    assert "4711" not in str(raised.value)
    assert raised.value.__context__ is None
    assert "4711" in (screened.private("logs") / "error.log").read_text()
