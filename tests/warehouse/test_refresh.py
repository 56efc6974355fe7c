"""Refreshing: only what changed is read, and a failure loses nothing."""

import gzip
import os
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from reindicate.errors import ReindicateError
from reindicate.ingest import batches, manifest
from reindicate.warehouse import connect, current_build, refresh_cohorts, run_dbt, write_dbt_project
from reindicate_flows.cli import main
from tests.sources.deliveries import EXTRACT, PRIL, load, rows, write_files, write_study
from tests.sources.test_invariance import COHORT_TABLES, built, example_study

NEW_YEAR = f"ENROLID,NDCNUM,SVCDATE,DAYSUPP\n1,{PRIL},01/02/2013,30\n"


def dbt(folder, *arguments):
    command = [Path(sys.executable).with_name("dbt"), *arguments]
    return subprocess.run(command, cwd=folder.root, capture_output=True, text=True, umask=0o022)


def build_of(folder):
    with connect(folder, read_only=True) as connection:
        return current_build(connection)


@pytest.fixture
def files_read(monkeypatch):
    names = []

    def read_parts(connection, parts, *rest, read=batches.read_parts):
        names.extend(part.name for part in parts)
        return read(connection, parts, *rest)

    monkeypatch.setattr(batches, "read_parts", read_parts)
    return names


def test_only_changed_files_are_read(tmp_path, files_read):
    folder = write_study(tmp_path, EXTRACT)
    fingerprints = [load(folder)]
    files_read.clear()
    assert load(folder) == fingerprints[0]
    fingerprints.append(load(write_study(tmp_path, {}, max_gap_days=5, memory_limit_gb=1)))
    assert files_read == []

    write_files(tmp_path, {"claims/drug/drug13.csv": NEW_YEAR})
    fingerprints.append(load(folder))
    added = tmp_path / "claims/drug/drug13.csv"
    before = added.stat()
    added.write_text(NEW_YEAR.replace(",30", ",60"))
    os.utime(added, ns=(before.st_atime_ns, before.st_mtime_ns))
    fingerprints.append(load(folder))
    write_files(tmp_path, {"claims/drug/drug12.csv": None})
    fingerprints.append(load(folder))

    assert files_read == ["claims/drug/drug13.csv"] * 2
    assert rows(folder, "select daysupp from raw.marketscan_pharmacy") == [(60,)]
    assert len(set(fingerprints)) == 5


def test_changed_readers_read_the_files_again_and_outdate_the_cohorts(
    tmp_path, files_read, monkeypatch
):
    folder = write_study(tmp_path, EXTRACT)
    before = load(folder), rows(folder, "select count(*) from raw.marketscan_pharmacy")
    first_reading = files_read.copy()
    files_read.clear()
    monkeypatch.setattr(manifest, "_readers", lambda: "those of a later release")

    assert load(folder) != before[0]
    assert files_read == first_reading
    assert rows(folder, "select count(*) from raw.marketscan_pharmacy") == before[1]


def test_unchanged_inputs_skip_dbt_and_a_partial_build_is_not_current(tmp_path, monkeypatch):
    folder = write_study(tmp_path, EXTRACT)
    run_dbt(folder, ["+person"], read_claims=True)
    assert build_of(folder) is None
    fingerprint = refresh_cohorts(folder)
    assert build_of(folder) == fingerprint

    monkeypatch.setattr(
        "reindicate.warehouse.builds.build_models", lambda *_: pytest.fail("ran dbt")
    )
    assert refresh_cohorts(folder) == fingerprint
    write_files(tmp_path, {"claims/drug/drug13.csv": NEW_YEAR})
    load(folder)
    assert build_of(folder) is None


@pytest.fixture(scope="module")
def screened(tmp_path_factory):
    folder = example_study(
        tmp_path_factory.mktemp("screened"), analysis={"propensity": ["logistic"]}
    )
    write_dbt_project(folder.root)
    assert main(["screen", str(folder.study_file)]) == 0
    return folder


def test_a_corrupt_file_is_named_and_everything_stays_usable(screened, capsys):
    drugs = screened.root / "examples/claims/drug"
    before = build_of(screened), rows(screened, "from raw.files"), screened.results.read_bytes()
    secret = b"ENROLID,NDCNUM,SVCDATE,DAYSUPP\n1,1,01/02/2013,30\n8675309,1"
    write_files(drugs, {"drug20.csv": NEW_YEAR, "drug21.csv.gz": gzip.compress(secret)})

    assert main(["screen", str(screened.study_file)]) != 0
    bare = dbt(screened, "run")
    write_files(drugs, {"drug20.csv": None, "drug21.csv.gz": None})

    assert bare.returncode != 0
    log = (screened.root / "logs/dbt.log").read_text()
    for output in (capsys.readouterr().err, bare.stdout, log):
        assert "drug21.csv.gz: line 3" in output
        assert "8675309" not in output
    assert "Traceback" not in bare.stdout + bare.stderr
    after = build_of(screened), rows(screened, "from raw.files"), screened.results.read_bytes()
    assert after == before
    assert before[0] is not None


def test_bare_dbt_gives_a_rebuild_keeps_estimates_and_stays_private(screened, tmp_path):
    estimates = rows(screened, "from estimates.effect_estimates")
    index_dates = rows(screened, "from cohorts.index_dates")
    rebuilt = example_study(tmp_path)
    for folder in (screened, rebuilt):
        drugs = folder.root / "examples/claims/drug"
        lines = (drugs / "drug15.csv").read_text().splitlines(keepends=True)
        changes = {"drug14.csv": None, "drug15.csv": "".join(lines[::2])}
        write_files(drugs, changes | {"drug20.csv": lines[0] + lines[1]})
    screened.warehouse.chmod(0o644)

    assert dbt(screened, "run", "--full-refresh").returncode == 0

    for private in ("warehouse.duckdb", "logs", "target", ".reindicate"):
        assert stat.S_IMODE((screened.root / private).stat().st_mode) & 0o077 == 0
    assert build_of(screened) is not None
    expected = built(rebuilt)
    for table in COHORT_TABLES:
        assert rows(screened, f"from cohorts.{table}") == expected[table]
    assert expected["index_dates"] != index_dates
    assert rows(screened, "from estimates.effect_estimates") == estimates != []


def test_the_write_ahead_log_is_private_and_nothing_is_downloaded(tmp_path):
    folder = write_study(tmp_path, {})
    usual = os.umask(0o022)
    try:
        with connect(folder) as connection:
            connection.execute("create table patients as select 1")
            log = folder.warehouse.with_suffix(".duckdb.wal")
            assert {stat.S_IMODE(path.stat().st_mode) for path in (log, folder.warehouse)} == {
                0o600
            }
            setting = "select current_setting('autoinstall_known_extensions')"
            assert connection.sql(setting).fetchall() == [(False,)]
    finally:
        assert os.umask(usual) == 0o022


def test_a_damaged_warehouse_says_what_to_do(tmp_path):
    folder = write_study(tmp_path, {"warehouse.duckdb": b"not a database" * 1000})
    with pytest.raises(ReindicateError, match=r"warehouse\.duckdb: cannot be opened; move it"):
        load(folder)


def test_a_broken_link_to_the_models_fails_bare_dbt_and_is_repaired(tmp_path):
    folder = write_study(tmp_path, EXTRACT)
    write_dbt_project(tmp_path)
    link = tmp_path / "dbt_packages/reindicate"
    link.unlink()
    link.symlink_to(tmp_path / "an old installation")
    bare = dbt(folder, "run")
    assert bare.returncode != 0
    assert "dbt_packages/reindicate is missing or broken" in bare.stdout
    run_dbt(folder, ["atc"])
    assert (link / "dbt_project.yml").is_file()
