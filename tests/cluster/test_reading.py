"""Workers read files as one process does."""

import gzip
import zipfile
from contextlib import closing

import pytest

from reindicate.errors import ReindicateError
from reindicate.ingest import workers
from reindicate.ingest.delivery import Part
from reindicate.study import load_study
from reindicate.study.execution import Execution
from reindicate.warehouse import connect
from reindicate.warehouse.inputs import load_inputs
from reindicate_flows.cluster.runner import DaskRunner
from tests.sources.deliveries import EXTRACT, PRIL, load, rows, write_files, write_study

HEADER = "ENROLID,NDCNUM,SVCDATE,DAYSUPP\n"
RAW_TABLES = "select table_name from duckdb_tables() where schema_name = 'raw'"


def fills(year, person=1):
    return f"{HEADER}{person},{PRIL},01/22/{year},30\n{person},{PRIL},02/22/{year},60\n"


def load_on_workers(folder, scheduler):
    with (
        closing(DaskRunner(folder, Execution(dask=scheduler.address))) as runner,
        connect(folder) as connection,
    ):
        return load_inputs(connection, load_study(folder.study_file), folder, True, runner)


def raw_tables(folder):
    return {name: rows(folder, f"from raw.{name}") for (name,) in rows(folder, RAW_TABLES)}


@pytest.fixture
def folder(tmp_path):
    root = tmp_path / "Sjögren's [study] year=1"
    root.mkdir()
    more = {
        "claims/drug/drug13.csv.gz": gzip.compress(fills(2013).encode()),
        "claims/drug/drug14.csv": HEADER,
        "claims/manual.pdf": b"%PDF",
        "claims/.hidden.csv": fills(2020),
    }
    folder = write_study(root, EXTRACT | more)
    with zipfile.ZipFile(root / "claims/later.zip", "w") as archive:
        for year in (2015, 2016):
            archive.writestr(f"drug{year}.csv", fills(year))
    return folder


def test_workers_fill_the_same_raw_tables_and_read_only_what_changed(folder, scheduler):
    def files_read():
        return scheduler.tasks_done().get("read_file", 0)

    expected = load(folder), raw_tables(folder)
    assert len(expected[1]["marketscan_pharmacy"]) >= 6
    folder.warehouse.unlink()
    at_first = files_read()
    assert (load_on_workers(folder, scheduler), raw_tables(folder)) == expected
    assert files_read() - at_first >= 6

    before = files_read()
    changes = {"drug13.csv.gz": None, "drug14.csv": fills(2014), "drug17.csv": fills(2017)}
    write_files(folder.root / "claims/drug", changes)
    fingerprint = load_on_workers(folder, scheduler)
    found = rows(folder, "select * exclude (file_id) from raw.marketscan_pharmacy")
    assert files_read() - before == 2
    folder.warehouse.unlink()
    assert load(folder) == fingerprint
    assert rows(folder, "select * exclude (file_id) from raw.marketscan_pharmacy") == found
    assert not (folder.root / ".reindicate/cluster").exists()


def test_a_bad_file_gets_the_same_message_and_nothing_is_lost_or_told_to_dask(folder, scheduler):
    load(folder)
    before = raw_tables(folder)
    changes = {"drug17.csv": fills(2017), "drug18.csv": fills(2018) + "8675309,1\n"}
    write_files(folder.root / "claims/drug", changes)
    with pytest.raises(ReindicateError, match=r"drug18.csv: line 4") as alone:
        load(folder)
    with pytest.raises(ReindicateError) as spread:
        load_on_workers(folder, scheduler)
    assert str(spread.value) == str(alone.value)
    assert raw_tables(folder) == before
    assert "8675309" not in scheduler.log.read_text()


def test_a_worker_that_cannot_see_the_claims_says_so(tmp_path):
    part = Part(tmp_path, tmp_path / "not mounted here.csv")
    with pytest.raises(ReindicateError, match="storage that workers mount at the same path"):
        workers.read_file(None, (part, tmp_path / "typed.parquet"))
