import os
from pathlib import Path

import pytest

from tests.cluster.scheduler import Scheduler


@pytest.fixture(scope="package", autouse=True)
def workers_can_import_these_tests():
    paths = [str(Path(__file__).parents[2]), os.environ.get("PYTHONPATH", "")]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", os.pathsep.join(filter(None, paths)))
        yield


@pytest.fixture(scope="package")
def scheduler(tmp_path_factory, workers_can_import_these_tests):
    scheduler = Scheduler(tmp_path_factory.mktemp("dask"))
    try:
        scheduler.add_worker()
        scheduler.add_worker()
        scheduler.client.wait_for_workers(2, timeout=120)
        yield scheduler
    finally:
        scheduler.close()
