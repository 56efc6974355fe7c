"""results.duckdb: whole for every reader, and never short of a run."""

import json
import os
import stat

import duckdb
import polars as pl
import pytest

from reindicate.errors import ReindicateError
from reindicate.study import StudyFolder, load_study
from reindicate.warehouse import connect
from reindicate.warehouse.results import open_results, save_run, start_run
from reindicate.warehouse.results.results_file import write_results
from reindicate.warehouse.stored.catalog import tables_in
from tests.results.made_up import AWKWARD_NAMES, arms, query, store, trial
from tests.results.processes import Client

CONTRACT = """run_id protocol level drug_id drug_name outcome comparator propensity_model estimand
    is_primary status n_users n_comparators events_users events_comparators risk_users
    risk_comparators crude_risk_difference risk_difference standard_error ci_lower ci_upper p_value
    q_value hazard_ratio hr_ci_lower hr_ci_upper n_covariates n_unbalanced_before
    n_unbalanced_after is_candidate database disease follow_up_days verdict verdict_reason"""


def drugs(folder, table="effect_estimates"):
    return sorted(query(folder, f"select drug_name from {table}")["drug_name"])


def add_run(folder):
    return store(folder, effect_estimates=[trial("third", **arms())])


def test_every_run_is_kept_and_the_view_shows_the_newest(published):
    assert drugs(published) == sorted(["first", *AWKWARD_NAMES])
    assert drugs(published, "latest_effect_estimates") == sorted(AWKWARD_NAMES)
    store(published, kind="other")
    assert drugs(published, "latest_effect_estimates") == sorted(AWKWARD_NAMES)
    store(published)
    assert drugs(published, "latest_effect_estimates") == []


def test_every_estimated_column_is_published_with_a_comment(published):
    with open_results(published) as connection:
        tables = tables_in(connection, "main")
    assert set(CONTRACT.split()) <= set(tables["latest_effect_estimates"].types)
    del tables["stored_format"]
    for name, table in tables.items():
        assert table.comment, name
        assert table.column_comments.keys() == table.types.keys(), name


def test_a_run_records_what_it_was_made_with(published):
    run = query(published, "from latest_runs").row(0, named=True)
    assert json.loads(run["study"])["design"]["follow_up_days"] == 730
    assert json.loads(run["versions"])["duckdb"] == duckdb.__version__
    assert (run["run_number"], run["seed"], run["min_cell_count"]) == (2, 0, 11)


def test_the_file_is_read_only_and_in_the_format_of_duckdb_1(published):
    assert stat.S_IMODE(published.results.stat().st_mode) & 0o622 == 0o400
    header = published.results.read_bytes()[:20]
    assert (header[8:12], int.from_bytes(header[12:], "little")) == (b"DUCK", 64)


def test_lists_that_are_all_empty_are_stored_as_duckdb_1_0_needs(tmp_path):
    """It refuses a column of lists whose elements have no segment in the file."""
    folder = StudyFolder.of(tmp_path)
    with duckdb.connect() as connection:
        connection.execute("create table runs as select 'a' as name, []::varchar[] as names")
        write_results(connection, "main", folder.results, folder.private("draft"))
    assert query(folder, "from runs").rows() == [("a", [])]
    assert "[1, 1]" in query(folder, "from pragma_storage_info('runs')")["column_path"]


def test_a_reader_holding_the_old_file_neither_blocks_a_run_nor_sees_it_change(published):
    reader = Client(published.results, "read")
    try:
        add_run(published)
        assert reader.ask("select count(*) from runs") == "[(2,)]"
    finally:
        reader.kill()
    assert drugs(published, "latest_effect_estimates") == ["third"]


@pytest.mark.parametrize("dies_first", [True, False])
def test_a_client_killed_while_writing_changes_nothing(published, dies_first):
    published.results.chmod(0o644)
    published.warehouse.unlink()
    writer = Client(published.results, "write")
    try:
        writer.ask("delete from effect_estimates")
        assert published.results.with_suffix(".duckdb.wal").stat().st_size
        if dies_first:
            writer.kill()
        add_run(published)
    finally:
        writer.process.kill()
    assert drugs(published) == sorted(["first", "third", *AWKWARD_NAMES])


def test_history_survives_the_loss_of_either_file(published):
    before = query(published, "from effect_estimates order by all")
    published.warehouse.unlink()
    third = add_run(published)
    published.results.unlink()
    store(published)
    earlier = query(published, "from effect_estimates where run_id <> ? order by all", third)
    assert earlier.equals(before)
    assert query(published, "select run_number from runs order by 1").to_series().to_list() == [
        *range(1, 5)
    ]
    with connect(published) as connection:
        exact = connection.sql("select run_id from estimates.effect_estimates").fetchall()
    assert exact == [(third,)]


def test_a_run_is_stored_whole_or_not_at_all(published):
    frames = {
        "effect_estimates": pl.DataFrame({"drug_id": ["half"]}),
        "attrition": pl.DataFrame({"step": ["not a number"]}),
    }
    study = load_study(published.study_file)
    with start_run(published, study, "screen") as run, pytest.raises(duckdb.ConversionException):
        save_run(run, frames, {})
    add_run(published)
    assert drugs(published) == sorted(["first", "third", *AWKWARD_NAMES])


def test_a_run_on_cohorts_that_were_since_rebuilt_is_not_stored(published):
    with start_run(published, load_study(published.study_file), "screen") as run:
        run.cohort_build = "an earlier build"
        with pytest.raises(ReindicateError, match="rebuilt during this run"):
            save_run(run, {}, {})


def test_results_of_a_newer_version_are_refused_and_left_alone(published):
    published.results.chmod(0o644)
    with duckdb.connect(published.results) as connection:
        connection.execute("update stored_format set version = version + 1")
    before = published.results.read_bytes()
    with pytest.raises(ReindicateError, match=r"results\.duckdb: .*newer.*upgrade"):
        add_run(published)
    assert published.results.read_bytes() == before


def test_a_warehouse_of_a_newer_version_is_refused(published):
    with connect(published) as connection:
        connection.execute("update estimates.stored_format set version = version + 1")
    with pytest.raises(ReindicateError, match=r"warehouse\.duckdb: .*newer.*upgrade"):
        add_run(published)


def test_a_damaged_file_is_named_and_not_overwritten(published):
    published.results.unlink()
    published.results.write_bytes(b"not a database")
    with pytest.raises(ReindicateError, match=r"results\.duckdb: damaged.*move it away"):
        add_run(published)
    assert published.results.read_bytes() == b"not a database"


def test_a_warehouse_whose_creation_was_cut_short_is_made_again(published):
    published.warehouse.write_bytes(b"")
    add_run(published)
    assert drugs(published) == sorted(["first", "third", *AWKWARD_NAMES])


def test_a_strict_umask_keeps_the_results_to_their_owner(published):
    usual = os.umask(0o077)
    try:
        store(published, effect_estimates=[trial("third", **arms())])
    finally:
        os.umask(usual)
    assert published.results.stat().st_mode & 0o777 == 0o400
