"""Listing and removing runs, and holding old ones to the study's present settings."""

import duckdb
import polars as pl

from reindicate.warehouse import connect
from reindicate_flows.cli import main
from tests.results.made_up import arms, query, store, trial
from tests.results.studies import run_ids


def mentions(connection, run_id):
    """The tables and views that have a row of the run."""
    columns = connection.sql(
        "select schema_name || '.' || table_name, column_name from duckdb_columns() "
        "where column_name like '%run_id' and table_name <> 'removed_runs'"
    ).fetchall()
    return [
        table
        for table, column in columns
        if connection.sql(f"from {table} where {column} = ?", params=[run_id]).fetchall()
    ]


def test_runs_are_listed_from_either_file(published, capsys):
    listed = run_ids(published)
    for _ in range(2):
        assert main(["runs", str(published.root)]) == 0
        output = capsys.readouterr().out
        assert 0 < output.index(listed[0]) < output.index(listed[1])
        published.results.unlink(missing_ok=True)


def test_a_removed_run_is_gone_everywhere_and_does_not_come_back(published):
    first, second = run_ids(published)
    published.warehouse.unlink()
    third = store(published, effect_estimates=[trial("third", **arms())])
    for run_id in (third, second):
        with connect(published) as warehouse:
            assert mentions(warehouse, run_id)
        assert main(["runs", "remove", run_id, str(published.root)]) == 0
        with connect(published) as warehouse, duckdb.connect(published.results, True) as results:
            assert mentions(warehouse, run_id) + mentions(results, run_id) == []
        assert run_id not in published.report.read_text()
    assert query(published, "select drug_id from latest_effect_estimates").item() == "first"
    assert main(["runs", "remove", first, str(published.root)]) == 0
    assert run_ids(published) == []
    assert not published.report.exists()
    assert [store(published)] == run_ids(published)


def test_an_unknown_run_is_named_and_nothing_changes(published, capsys):
    before = published.results.read_bytes()
    assert main(["runs", "remove", "..", str(published.root)]) == 1
    assert "has no run '..'" in capsys.readouterr().err
    assert published.results.read_bytes() == before


def test_an_export_and_the_report_follow_settings_that_were_since_made_stricter(published):
    store(published, 1, effect_estimates=[trial("few", **arms(1003, 3))])
    published.study_file.write_text("name: made up\npublish: {min_cell_count: 1}")
    assert main(["report", str(published.root)]) == 0
    assert "must not be shared" in published.report.read_text().partition("<section")[0]
    published.study_file.write_text("name: made up")
    assert main(["export", str(published.root)]) == 0
    exported = pl.read_csv(published.root / "export/effect_estimates.csv")
    assert exported["n_users", "events_users"].rows() == [(1005, None)]
    assert "must not be shared" not in published.report.read_text()
