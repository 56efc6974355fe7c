import gc
import os
from pathlib import Path

import pytest

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
# Their files share a built study or a cluster, which each process would otherwise make again.
SHARING_FOLDERS = ("results", "report", "cluster", "trials", "study", "paper", "all_outcomes")
# These run last, and fill the time that one process would spend waiting for the other.
QUICK_FOLDERS = ("estimators", "files", "terminology", "text")

gc.set_threshold(50_000)  # As the command line does.


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    """Give each of xdist's processes a whole file or a sharing folder at a time, longest first."""

    def turn(item):
        folder = item.path.parent.name
        return folder != "results", folder not in SHARING_FOLDERS, folder in QUICK_FOLDERS

    if config.pluginmanager.hasplugin("xdist"):
        items.sort(key=turn)
        for item in items:
            folder = item.path.parent.name
            group = folder if folder in SHARING_FOLDERS else f"{folder}/{item.path.name}"
            item.add_marker(pytest.mark.xdist_group(group))


@pytest.fixture(scope="session")
def shared_data():
    if not SHARED_DATA.is_dir():
        pytest.skip("the public sample data (../shared/data) is not beside this checkout")
    return SHARED_DATA


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return failed_if_skipped_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return failed_if_skipped_in_ci((yield))


def failed_if_skipped_in_ci(report):
    if report.skipped and os.environ.get("CI", "").lower() in ("true", "1"):
        report.outcome = "failed"
        report.longrepr = f"No test may be skipped in CI: {report.longrepr}"
    return report
