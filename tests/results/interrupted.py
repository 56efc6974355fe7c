"""Screens that meet an accident, each in a process of its own: python -m ... ACCIDENT ARGUMENTS"""

import json
import os
import shutil
import signal
import subprocess
import sys
import threading
from pathlib import Path

from reindicate.study import StudyFolder
from reindicate_flows.cli import main
from reindicate_flows.steps import displaying
from reindicate_flows.terminal import TerminalDisplay
from tests.results.studies import latest_estimates, run_ids, screen


def killed(study_file, step, after_seconds):
    """Part way through the step, or as it ends if it is quicker than that."""

    def kill():
        os.kill(os.getpid(), signal.SIGKILL)

    class DoomedDisplay(TerminalDisplay):
        def run(self, name, work):
            if name != step:
                return super().run(name, work)
            threading.Timer(float(after_seconds), kill).start()
            work()
            return kill()

    with displaying(DoomedDisplay()):
        main(["screen", study_file])


def disk_fills(root, disk, *free_kilobytes):
    """Needs a mount namespace. Prints what each attempt did, and the published runs after it."""
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=200m", "small", disk], check=True)
    folder = StudyFolder.of(shutil.copytree(root, Path(disk, "study"), symlinks=True))
    before, filler, attempts = latest_estimates(folder), Path(disk, "filler"), []
    for free in free_kilobytes:
        with filler.open("wb") as file:
            os.posix_fallocate(file.fileno(), 0, shutil.disk_usage(disk).free - int(free) * 1024)
        outcome = screen(folder)
        filler.unlink()
        is_whole = (
            latest_estimates(folder).equals(before) and "</html>" in folder.report.read_text()
        )
        attempts.append([outcome.status, outcome.errors, is_whole, run_ids(folder)])
    print(json.dumps(attempts))


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
