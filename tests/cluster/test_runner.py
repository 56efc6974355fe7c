"""The Dask runner: what it returns, what it keeps private, and how it fails."""

import sys
from contextlib import closing

import numpy as np
import psutil
import pytest

from reindicate.errors import ReindicateError
from reindicate.study import StudyFolder, parse_study
from reindicate.study.execution import Execution
from reindicate_flows.cluster import runner as runner_module
from reindicate_flows.cluster import using_cluster
from reindicate_flows.cluster.runner import DaskRunner
from reindicate_flows.cluster.worker import _load_shared, forget, save
from tests.cluster import work
from tests.cluster.scheduler import Scheduler
from tests.results.processes import free_port


def dask_runner(root, dask, **settings):
    return closing(DaskRunner(StudyFolder.of(root), Execution(dask=dask, **settings)))


def execution(dask):
    return parse_study({"name": "study", "execution": {"dask": dask}}, "study.yml").execution


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("4", 4), (4, 4), (" head:8786", "head:8786"), ("tls://[::1]:1", "tls://[::1]:1"), ("", None)],
)
def test_the_setting_is_a_number_or_an_address(typed, meant):
    assert execution(typed).dask == meant


@pytest.mark.parametrize("typed", ["0", "-1", "1.5", "true", "head", "http://head:8787", "a:99999"])
def test_any_other_setting_is_refused(typed):
    with pytest.raises(ReindicateError, match=r"execution.dask.*number of local workers"):
        execution(typed)


@pytest.mark.parametrize("typed", ["8", ""])
def test_shards_are_refused_with_the_upgrade_step(typed):
    with pytest.raises(
        ReindicateError, match=r"execution: `shards` is no longer.*delete that line"
    ):
        parse_study({"name": "study", "execution": {"dask": 2, "shards": typed}})


def test_a_missing_extra_gives_the_install_command(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    study = parse_study({"name": "study", "execution": {"dask": 2}}, "study.yml")
    with (
        pytest.raises(ReindicateError, match=r"pip install '.\[dask\]'"),
        using_cluster(StudyFolder.of(tmp_path), study),
    ):
        pass


def test_shared_arrays_come_back_whole_and_are_never_changed(tmp_path):
    square = np.arange(36.0).reshape(6, 6)
    arrays = [np.ones(3, np.int8), square, square.T, square[::2, 1], np.zeros((0, 3))]
    save(arrays, tmp_path / "shared")
    for _ in range(2):
        forget()
        for read, written in zip(_load_shared(tmp_path / "shared"), arrays, strict=True):
            np.testing.assert_array_equal(read, written, strict=True)
            assert read.flags.aligned
            read[...] = -1


def test_a_stream_is_read_only_a_little_ahead_and_answered_in_order(scheduler, tmp_path):
    items = iter(range(30))
    with dask_runner(tmp_path, scheduler.address) as runner:
        results = runner(work.add, 10 * np.arange(30), items)
        assert next(results) == 0
        skipped = next(items)
        assert skipped <= 5
        assert list(results) == [11 * item for item in range(1, 30) if item != skipped]


def test_data_reaches_neither_dask_nor_other_users(scheduler, tmp_path):
    with dask_runner(tmp_path, scheduler.address) as runner:
        assert list(runner(work.readable_by_others, tmp_path, [0])) == [[]]
        with pytest.raises(KeyError, match=work.SECRET):
            list(runner(work.fail, work.SECRET, [work.SECRET]))
    log = scheduler.log.read_text()
    assert "WorkFailedError" in log
    assert work.SECRET not in log
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_a_worker_with_another_release_is_refused(scheduler, tmp_path, monkeypatch):
    monkeypatch.setattr(runner_module, "releases", lambda: {"duckdb": "1.0"})
    with (
        dask_runner(tmp_path, scheduler.address) as runner,
        pytest.raises(ReindicateError, match=r"a worker has duckdb .*, and this machine 1.0"),
    ):
        list(runner(work.add, [1], [0]))


def test_a_worker_that_cannot_see_the_study_says_so(scheduler, tmp_path, monkeypatch):
    monkeypatch.setattr(runner_module, "save", lambda contents, path: None)
    with (
        dask_runner(tmp_path, scheduler.address) as runner,
        pytest.raises(ReindicateError, match="storage that workers mount at the same path"),
    ):
        list(runner(work.add, [1], [0]))


def test_a_scheduler_that_is_absent_idle_or_dead_gives_one_message(tmp_path, monkeypatch):
    monkeypatch.setattr("reindicate_flows.cluster.connection.CONNECT_SECONDS", 1)
    with (
        dask_runner(tmp_path, f"127.0.0.1:{free_port()}") as runner,
        pytest.raises(ReindicateError, match=r"no scheduler answers at 127.0.0.1"),
    ):
        list(runner(work.add, [1], [0]))
    monkeypatch.setattr("reindicate_flows.cluster.connection.CONNECT_SECONDS", 5)
    with (
        closing(Scheduler(tmp_path)) as idle,
        dask_runner(tmp_path, idle.address, wait_seconds=1) as runner,
    ):
        with pytest.raises(ReindicateError, match="had no worker for 1 s"):
            list(runner(work.add, [1], [0]))
        idle.client.close()
        idle.process.kill()
        with pytest.raises(ReindicateError, match="the scheduler stopped answering"):
            list(runner(work.add, [1], [0]))


def test_local_workers_are_private_and_leave_nothing(tmp_path, capfd):
    this = psutil.Process()

    def listeners():
        processes = [this, *set(this.children(recursive=True)) - earlier]
        sockets = [each for process in processes for each in process.net_connections()]
        return [each.laddr for each in sockets if each.status == psutil.CONN_LISTEN]

    earlier = set(this.children(recursive=True))
    listening = set(listeners())
    with dask_runner(tmp_path, 2) as runner:
        assert list(runner(work.add, [1, 2, 3], range(3))) == [1, 3, 5]
        assert {address.ip for address in set(listeners()) - listening} == {"127.0.0.1"}
        assert runner._client().scheduler.address.startswith("tls://")
    left = set(this.children(recursive=True)) - earlier
    # Python's own tracker of semaphores ends with this process.
    assert all("resource_tracker" in " ".join(process.cmdline()) for process in left)
    assert capfd.readouterr().err == ""
