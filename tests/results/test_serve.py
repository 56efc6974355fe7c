"""`reindicate serve`, with a real Prefect server and a real browser. The tests share the server."""

import json
import os
import re
import shutil
import signal
import socket
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta

import httpx
import psutil
import pytest
from filelock import FileLock
from playwright.sync_api import expect, sync_playwright

from reindicate.warehouse.results.run import study_lock
from reindicate_flows.cli import main
from tests.results.made_up import AWKWARD_NAMES, query
from tests.results.processes import reindicate
from tests.results.serving import NO_SERVER, PATIENCE_SECONDS, Served, eventually
from tests.results.studies import STUDY_NAME, edit_study, latest_estimates, own_copy, run_ids

NOT_LINUX = """
import sys
from reindicate_flows import cli
from reindicate_flows.server import owner_only
owner_only.SOCKET_TABLES.clear()
sys.exit(cli.main())
"""
SIGNALLED_WHILE_STARTING = """
import asyncio, signal
from reindicate_flows.server.stopping import StoppableRunner
runner = StoppableRunner()
runner.stop_on_signals()
signal.raise_signal(signal.SIGTERM)
asyncio.run(runner.start())
print("Stopped")
"""
YEARLY = "0 6 1 1 *"


@pytest.fixture(scope="module")
def served(first_screen, tmp_path_factory):
    served = Served(own_copy(first_screen[0], tmp_path_factory.mktemp("served")))
    yield served.start("--schedule", YEARLY)
    served.stop()


@pytest.fixture
def page():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        page.set_default_timeout(PATIENCE_SECONDS * 1000)
        expect.set_options(timeout=PATIENCE_SECONDS * 1000)
        yield page


def get(url, **options):
    return httpx.get(url, trust_env=False, **options)


def test_a_screen_from_the_form_can_be_watched_and_leads_to_its_report(served, page):
    (served.folder.root / "drug_map.html").write_text("The map")
    outside = []
    page.on("request", lambda sent: outside.append(sent.url))
    page.route(lambda url: not url.startswith(served.address), lambda route: route.abort())
    page.goto(f"{served.address}/deployments")
    expect(page.get_by_text("refresh cohorts - ")).to_have_css("white-space", "normal")
    page.goto(f"{served.address}/deployments/deployment/{served.deployment('screen')['id']}/run")
    expect(page.get_by_label("Fewest users")).to_have_value("40")
    top, bottom = (
        page.get_by_text(text).first.bounding_box()["y"] for text in ("Follow-up", "Submit")
    )
    assert top < 600 and bottom < 3000
    page.get_by_label("Fewest users").clear()
    page.get_by_label("False discovery rate").fill("0.2")
    page.get_by_role("tab", name="Change").nth(4).click()
    expect(page.get_by_label("Name", exact=True)).to_contain_text("failure")

    with study_lock(served.folder):
        with page.expect_response("**/create_flow_run") as created:
            page.get_by_role("button", name="Submit").click()
        run = created.value.json()
        log = served.log(run, until="Waiting")
        page.goto(f"{served.address}/runs/flow-run/{run['id']}?tab=Artifacts")
        expect(page.get_by_text("did not produce any artifacts")).to_be_visible()
    assert re.findall("The form changed.*", log) == [
        "The form changed analysis.fdr from 0.05 to 0.2."
    ]
    expect(page.get_by_text("Completed. Report of this run")).to_be_visible()

    study = json.loads(query(served.folder, "select study from latest_runs").item())
    assert (study["analysis"]["fdr"], study["candidates"]["min_users"]) == (0.2, 40)
    assert {"Refresh cohorts", "Publish results"} <= {t["name"] for t in served.find("task_runs")}
    page.get_by_role("heading", name="results").click()
    for name in AWKWARD_NAMES:
        expect(page.get_by_role("cell", name=name)).to_be_visible()
    plot = page.get_by_alt_text("Forest plot")
    assert plot.bounding_box()["width"] == plot.evaluate("image => image.naturalWidth")
    assert "base64" not in page.inner_text("body")

    drug_map = page.get_by_role("link", name="Drug map of this run").get_attribute("href")
    (served.folder.root / "drug_map.html").unlink()
    assert get(served.address + drug_map).text == "The map"
    page.get_by_role("link", name="Report of this run").click()
    expect(page.get_by_role("heading", name=STUDY_NAME)).to_be_visible()
    expect(page.locator("footer")).to_contain_text(run_ids(served.folder)[-1])
    assert [url for url in outside if url.startswith("http") and served.address not in url] == []


def test_one_drug_leaves_the_screen_alone_and_is_too_late_to_cancel_once_it_publishes(served):
    folder = served.folder
    before = latest_estimates(folder), folder.report.read_bytes()
    trained = set(folder.private("scores").iterdir())
    run = served.submit("one drug", drug=AWKWARD_NAMES[0])
    # After training, a run next opens the warehouse to store its results. The lock holds it there.
    eventually(lambda: set(folder.private("scores").iterdir()) - trained, pause=0.005)
    with FileLock(folder.private("locks") / folder.warehouse.name):
        served.log(run, until="Store results")
        served.cancel(run)
        served.log(run, until="too late to cancel")
    eventually(
        lambda: (
            served.state(run)["type"] == "COMPLETED" and "too late" in served.state(run)["message"]
        )
    )

    assert latest_estimates(folder).equals(before[0]) and folder.report.read_bytes() == before[1]
    run_id = query(folder, "select run_id from runs where kind = 'one_drug'").item()
    tried = query(folder, f"select drug_name from effect_estimates where run_id = '{run_id}'")
    assert set(tried["drug_name"]) == {AWKWARD_NAMES[0]}
    link = re.search(r"http\S+html", served.log(run, until="Report of this run"))[0]
    assert main(["report", str(folder.root), "--run", run_id]) == 0
    for html in (get(link).text, (folder.root / f"report-{run_id}.html").read_text()):
        assert run_id in html and "This run tried one drug" in html
    assert main(["report", str(folder.root), "--run", "yesterday"]) == 1


def test_one_drug_that_tries_nothing_fails_with_one_line(served):
    published = run_ids(served.folder)
    run = served.submit("one drug", drug=AWKWARD_NAMES[0], candidates={"min_users": 9999})
    state = served.ended(run)
    assert state["type"] == "FAILED"
    assert re.fullmatch(r"No drug qualified.* needs 9,999 eligible new users.*", state["message"])
    assert not re.search("Traceback|ReindicateError", served.log(run, until="Failed"))

    # This error comes from inside a step.
    log = served.log(served.submit("one drug", drug="misspelt"), until="Finished in state Failed")
    assert re.search("^The form: Drug: no drug .* 'misspelt'", log, re.M)
    assert not re.search("NoneType|result=None|Completed", log)
    assert run_ids(served.folder) == published


def test_cancelling_the_refresh_is_quiet_and_publishes_nothing(served):
    published = run_ids(served.folder)
    # A small screen could end before it is cancelled, so the lock holds it in its first step.
    with FileLock(served.folder.private("locks") / served.folder.warehouse.name):
        run = served.submit("screen", design={"more": {"baseline_days": 300}})
        served.log(run, until="Refresh cohorts")
        served.cancel(run)
        assert served.ended(run)["type"] == "CANCELLED"
    log = served.log(run, until="Nothing was published")
    assert "design.baseline_days from 365 to 300" in log
    assert not re.search("Traceback|Error|Crash|Failed", log), log
    assert run_ids(served.folder) == published


def test_runs_can_be_started_while_others_write_to_the_servers_database(served):
    def write():
        with closing(sqlite3.connect(served.folder.private("prefect") / "prefect.db", 60)) as db:
            while not stop.wait(0.01):
                with db:
                    db.execute("update deployment set last_polled = datetime('now')")
                    db.execute("update flow set labels = json_object('n', random() % 1000)")
                    time.sleep(0.01)

    path = f"/deployments/{served.deployment('refresh cohorts')['id']}/create_flow_run"
    later = {"type": "SCHEDULED", "state_details": {"scheduled_time": "2999-01-01T00:00:00Z"}}
    stop, writer = threading.Event(), threading.Thread(target=write)
    writer.start()
    try:
        for _ in range(24):
            served.call("POST", path, {"name": "later", "state": later})
    finally:
        stop.set()
        writer.join()
    assert len(served.find("flow_runs", flow_runs={"name": {"any_": ["later"]}})) == 24


@pytest.mark.skipif(os.getuid() != 0, reason="only root can act as another user")
def test_without_a_password_other_users_of_the_machine_are_turned_away(served):
    def status_for(user, path):
        # A socket belongs to whoever made it.
        os.seteuid(user)
        try:
            caller = socket.socket()
        finally:
            os.seteuid(0)
        with caller:
            caller.connect(("127.0.0.1", served.port))
            caller.sendall(f"GET {path} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
            return int(caller.recv(12)[-3:])

    assert [status_for(user, "/api/health") for user in (0, 65534)] == [200, 403]
    assert [status_for(user, "/reports/x/report.html") for user in (0, 65534)] == [404, 403]


def test_the_form_follows_an_edit_of_the_study(served):
    edit_study(served.folder, analysis={"fdr": 0.2})
    eventually(lambda: served.deployment("one drug")["parameters"]["analysis"]["fdr"] == 0.2)


def test_another_study_joins_the_server_fires_a_schedule_and_records_a_command(served, screened):
    client = {
        "PREFECT_API_URL": f"{served.address}/api",
        "PREFECT_HOME": str(screened.root / "client"),
    }
    edit_study(screened, name="guest")
    guest = Served(screened).start(**client)
    try:
        [joined] = served.find(
            "deployments", deployments={"name": {"like_": "refresh cohorts - guest"}}
        )
        soon = datetime.now(UTC) + timedelta(seconds=12)
        once = {"rrule": f"DTSTART:{soon:%Y%m%dT%H%M%S}\nRRULE:FREQ=DAILY;COUNT=1"}
        served.call("POST", f"/deployments/{joined['id']}/schedules", [{"schedule": once}])
        its_runs = {"id": {"any_": [joined["id"]]}}
        [run] = eventually(lambda: served.find("flow_runs", deployments=its_runs))
        assert served.ended(run)["type"] == "COMPLETED"
    finally:
        guest.stop()
    for each in served.find("deployments", deployments={"name": {"like_": " - guest"}}):
        served.call("DELETE", f"/deployments/{each['id']}")

    finished = reindicate("screen", screened.study_file, "--dry-run", env=NO_SERVER | client)
    assert (finished.returncode, finished.stderr) == (0, "")
    assert "Detectable difference" in finished.stdout
    eventually(lambda: "Size trials" in {task["name"] for task in served.find("task_runs")})


def test_a_signal_while_serving_starts_interrupts_nothing_and_still_stops_it(served, tmp_path):
    client = {"PREFECT_API_URL": f"{served.address}/api", "PREFECT_HOME": str(tmp_path)}
    output = subprocess.check_output(
        [sys.executable, "-c", SIGNALLED_WHILE_STARTING],
        env=NO_SERVER | client,
        timeout=PATIENCE_SECONDS,
    )
    assert output == b"Stopped\n"


def test_ctrl_c_leaves_no_process_and_a_restart_keeps_schedules_under_a_password(served):
    added = {"schedule": {"cron": "0 7 2 2 *"}, "active": False}
    added["parameters"] = {"analysis": {"fdr": 0.1}}
    for flow in ("screen", "feasibility"):
        served.call("POST", f"/deployments/{served.deployment(flow)['id']}/schedules", [added])
    assert YEARLY in str(served.deployment("screen")["schedules"])
    with study_lock(served.folder):
        served.log(served.submit("one drug", drug=AWKWARD_NAMES[0]), until="Waiting")
        children = psutil.Process(served.process.pid).children(recursive=True)
        served.process.send_signal(signal.SIGINT)
        served.process.communicate(timeout=PATIENCE_SECONDS)
    assert len(children) >= 2
    assert served.process.returncode == 0
    psutil.wait_procs(children, timeout=5)
    assert not [c for c in children if c.is_running() and c.status() != psutil.STATUS_ZOMBIE]

    def assert_schedules_kept():
        for flow in ("screen", "feasibility"):
            [kept] = served.deployment(flow)["schedules"]
            assert (kept["schedule"]["cron"], kept["active"]) == ("0 7 2 2 *", False)
            assert kept["parameters"] == added["parameters"]

    served.login = ("owner", "correct horse")
    served.start("--host=0.0.0.0", PREFECT_SERVER_API_AUTH_STRING=":".join(served.login))
    assert_schedules_kept()
    served.stop()

    edit_study(served.folder, name="renamed")
    served.start(command=[sys.executable, "-c", NOT_LINUX])
    served.login = re.search(r"log in with (\w+):(\S{20,})", served.output).groups()
    assert_schedules_kept()
    assert {each["name"] for each in served.find("deployments")} == {
        f"{flow} - renamed"
        for flow in ("screen", "one drug", "feasibility", "report card", "refresh cohorts")
    }


def test_a_password_guards_reports_as_it_does_the_api(served, page):
    if not served.login:
        served.stop()
        served.login = ("owner", "correct horse")
        served.start(PREFECT_SERVER_API_AUTH_STRING=":".join(served.login))
    (kept := served.folder.private("reports") / "run").mkdir()
    (kept / "drug_map.html").write_text("<h1>The map</h1>")
    link = f"{served.address}/reports/run/drug_map.html"
    for url in (link, f"{served.address}/api/admin/version"):
        logins = (None, (served.login[0], "wrong"), served.login)
        assert [get(url, auth=login).status_code for login in logins] == [401, 401, 200]
    page.goto(f"{served.address}/deployments")
    page.get_by_placeholder("admin:pass").fill(":".join(served.login))
    page.get_by_role("button", name="Login").click()
    expect(page.get_by_text("one drug - ")).to_be_visible()
    page.goto(link)
    expect(page.get_by_role("heading", name="The map")).to_be_visible()


def test_serving_beyond_loopback_needs_a_password(first_screen):
    finished = reindicate("serve", first_screen[0].study_file, "--host=0.0.0.0", env=NO_SERVER)
    assert finished.returncode == 1
    assert re.fullmatch(r"[^\n]*PREFECT_SERVER_API_AUTH_STRING[^\n]*\n", finished.stderr)
