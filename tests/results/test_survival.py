"""Runs that are killed, run out of room, or meet another user."""

import json
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from reindicate.warehouse import connect
from reindicate.warehouse.results.run import study_lock
from reindicate_flows.steps import displaying
from reindicate_flows.terminal import TerminalDisplay
from tests.results.processes import COMMAND, Client
from tests.results.studies import latest_estimates, run_ids, screen

INTERRUPTED = [sys.executable, "-m", "tests.results.interrupted"]
CHECKOUT = Path(__file__).parents[2]
PRIVATE_MOUNTS = ["unshare", "--map-root-user", "--mount"]
SECONDS_INTO_STEP = {
    "Refresh cohorts": 1,
    "Count people": 0.03,
    "Load cohorts": 0.1,
    "Train propensity model": 0.5,
    "Estimate effects": 0.1,
    "Store results": 0.05,
    "Publish results": 0.3,
    "Write report": 0.1,
}


def test_a_run_killed_at_each_step_in_turn_loses_nothing_and_ends_the_same(screened):
    uninterrupted, [first_run] = latest_estimates(screened), run_ids(screened)
    screened.warehouse.unlink()
    shutil.rmtree(screened.root / ".reindicate")
    for step, seconds in SECONDS_INTO_STEP.items():
        command = [*INTERRUPTED, "killed", screened.study_file, step, str(seconds)]
        finished = subprocess.run(command, cwd=CHECKOUT, capture_output=True, text=True)
        assert finished.returncode == -signal.SIGKILL, (step, finished.stderr)
        assert run_ids(screened)[0] == first_run, step
        assert latest_estimates(screened).equals(uninterrupted), step
        assert "</html>" in screened.report.read_text(), step
    outcome = screen(screened)
    assert "Reusing the trained model" in outcome.output
    assert run_ids(screened)[0] == first_run != run_ids(screened)[-1]
    assert latest_estimates(screened).equals(uninterrupted)


def test_a_full_disk_gives_one_line_and_loses_nothing(screened, tmp_path):
    if not shutil.which("unshare") or subprocess.run([*PRIVATE_MOUNTS, "true"]).returncode:
        pytest.skip("a small disk of the test's own needs user namespaces")
    [first_run], disk = run_ids(screened), tmp_path / "disk"
    disk.mkdir()
    free_kilobytes = ["0", "100", "1000", "3000", "7000", "100000"]
    command = [*PRIVATE_MOUNTS, *INTERRUPTED, "disk_fills", screened.root, disk, *free_kilobytes]
    finished = subprocess.run(command, cwd=CHECKOUT, capture_output=True, text=True)
    assert finished.returncode == 0, finished.stderr
    attempts = json.loads(finished.stdout)
    for status, errors, is_whole, runs in attempts:
        assert is_whole
        assert runs[0] == first_run
        assert status == 0 or ("disk is full" in errors and errors.count("\n") == 1), errors
    assert (attempts[0][0], attempts[-1][0]) == (1, 0)


def test_a_second_run_queues(screened):
    with study_lock(screened):
        second = subprocess.Popen(
            [*COMMAND, "screen", screened.study_file], stdout=subprocess.PIPE, text=True
        )
        assert "Waiting for another run" in second.stdout.readline()
        assert len(run_ids(screened)) == 1
    second.communicate()
    assert (second.returncode, len(run_ids(screened))) == (0, 2)


class Colleague(TerminalDisplay):
    """Does something just before the results are stored, and leaves when the run waits."""

    def __init__(self, act):
        super().__init__()
        self.act, self.client = act, None

    def run(self, name, work):
        if name == "Store results":
            self.client = self.act()
        return work()

    def tell(self, text, is_warning):
        if text.startswith("Waiting"):
            self.client.kill()


def test_a_run_waits_for_whoever_opened_the_warehouse_during_training(screened):
    colleague = Colleague(lambda: Client(screened.warehouse, "read"))
    with displaying(colleague):
        assert screen(screened).status == 0
    assert colleague.client.process.returncode == -signal.SIGKILL
    assert len(run_ids(screened)) == 2


def test_a_run_is_dropped_if_a_rebuild_was_left_half_done_during_training(screened):
    def start_rebuilding():
        with connect(screened) as warehouse:
            warehouse.execute("update raw.build set is_complete = false")

    with displaying(Colleague(start_rebuilding)):
        outcome = screen(screened)
    assert outcome.status == 1
    assert "rebuilt during this run" in outcome.errors
    assert len(run_ids(screened)) == 1
