"""The warehouse stays private, though the process that uses it is left as it was."""

import errno
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from reindicate.errors import ReindicateError
from reindicate.warehouse import connect, write_dbt_project
from reindicate.warehouse.connection import WarehouseBusyError
from reindicate.warehouse.dbt_runs import _explained
from reindicate.warehouse.project import DBT_PACKAGE, repair_dbt_project, require_installed_models
from tests.results.processes import Client
from tests.sources.deliveries import EXTRACT, write_study

# A thread watches the study's files, and an audit hook the process, while cohorts are built.
WATCHED_BUILD = """
import contextlib, os, sys, threading, time, warnings
import dbt.cli.main, numpy
from reindicate.study import StudyFolder
from reindicate.warehouse import connect, connection, refresh_cohorts

folder, modes, changes = StudyFolder.of(sys.argv[1]), set(), []
before, filters = set(folder.root.iterdir()), list(warnings.filters)

def look():
    for path in set(folder.root.iterdir()) - before:
        with contextlib.suppress(FileNotFoundError):
            modes.add((path.name, path.stat().st_mode & 0o077))

def watch():
    while not time.sleep(0.002):
        look()

threading.Thread(target=watch, daemon=True).start()
os.umask = changes.append
sys.addaudithook(lambda *event: event[0] in ("os.chdir", "os.putenv") and changes.append(event))
connection.CHECKPOINT_BYTES = 0
with connect(folder) as connection:
    refresh_cohorts(folder)
    for size in (1, 3_000_000, 1):
        connection.execute(f"create or replace table t as select uuid() from range({size})")
        look()

assert ("warehouse.duckdb.wal", 0) in modes
assert {name for name, mode in modes if mode} == set(), modes
assert changes == [], changes
assert warnings.filters == filters
"""


def test_a_build_under_an_open_umask_shares_nothing_and_changes_nothing_of_its_caller(
    tmp_path, tmp_path_factory
):
    write_study(tmp_path, EXTRACT)
    command = [sys.executable, "-c", WATCHED_BUILD, tmp_path]
    environment = os.environ | {"XDG_CACHE_HOME": str(tmp_path_factory.mktemp("cache"))}
    for builder in ("dbt", "its recording"):
        finished = subprocess.run(command, umask=0, env=environment, capture_output=True, text=True)
        assert finished.returncode == 0, (builder, finished.stderr)
        (tmp_path / "warehouse.duckdb").unlink()


def test_the_log_of_a_deleted_warehouse_is_not_replayed(tmp_path):
    folder = write_study(tmp_path, {})
    writer = Client(folder.warehouse, "write")
    writer.ask("create table patients as select 1")
    with pytest.raises(WarehouseBusyError), connect(folder):
        pass
    writer.kill()
    folder.warehouse.unlink()
    with connect(folder) as connection:
        assert connection.sql("show tables").fetchall() == []
    assert not list(tmp_path.glob("*.wal"))


def test_words_in_a_folders_name_do_not_change_the_error(tmp_path):
    root = tmp_path / "sherlock: No space left on device, Out of Memory Error: "
    root.mkdir()
    folder = write_study(root, {"warehouse.duckdb": b"not a database" * 1000})
    with pytest.raises(ReindicateError, match="cannot be opened; move it"), connect(folder):
        pass
    failure = f"Runtime Error\n  IO Error: no {root}"
    assert _explained([failure], folder).startswith("dbt stopped at Runtime Error IO Error")
    failure = "Runtime Error\n  Out of Memory Error: could not allocate"
    assert "ran out of memory" in _explained([failure], folder)


def test_a_copy_that_followed_the_link_to_the_models_is_repaired(tmp_path):
    write_dbt_project(tmp_path / "study")
    for repair in (repair_dbt_project, require_installed_models):
        copy = shutil.copytree(tmp_path / "study", tmp_path / repair.__name__)
        package = copy / "dbt_packages/reindicate"
        require_installed_models(copy)
        (package / "models/of_another_release.sql").write_text("select 1")
        if repair is repair_dbt_project:
            repair(copy)
        else:
            with pytest.raises(ReindicateError, match="is now repaired; run dbt again"):
                repair(copy)
        assert package.readlink() == DBT_PACKAGE


def test_a_file_system_without_links_is_named(tmp_path, monkeypatch):
    def refuse(*_, **__):
        raise OSError(errno.EPERM, os.strerror(errno.EPERM))

    monkeypatch.setattr(Path, "symlink_to", refuse)
    with pytest.raises(ReindicateError, match="on a file system that has links"):
        write_dbt_project(tmp_path)
