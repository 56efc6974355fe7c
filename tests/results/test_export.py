import csv

import polars as pl
import pytest

from reindicate.warehouse.results import spreadsheet_safe
from reindicate_flows.cli import main
from tests.results.made_up import AWKWARD_NAMES, query


def export(folder, *options):
    return main(["export", str(folder.study_file), *options])


def test_csv_holds_the_latest_run_and_no_formula(published):
    assert export(published) == 0
    with (published.root / "export/effect_estimates.csv").open(encoding="utf-8-sig") as file:
        names = {row["drug_name"] for row in csv.DictReader(file)}
    assert names == {"'=HYPERLINK(1)", *AWKWARD_NAMES[1:]}
    assert pl.read_csv(published.root / "export/runs.csv").height == 1


def test_parquet_equals_the_published_tables(published, tmp_path):
    assert export(published, "--format=parquet", "--run=all", f"--out={tmp_path}") == 0
    exported = pl.read_parquet(tmp_path / "effect_estimates.parquet")
    assert exported.equals(query(published, "from effect_estimates"))


def test_an_earlier_run_is_exported_by_its_id_and_stays_suppressed(published):
    first = query(published, "select run_id from runs where run_number = 1").item()
    assert export(published, "--run", first) == 0
    exported = pl.read_csv(published.root / "export/effect_estimates.csv")
    assert exported.select("drug_name", "events_users").rows() == [("first", None)]


def test_an_unknown_run_is_named(published, capsys):
    assert export(published, "--run", "yesterday") == 1
    assert "has no run 'yesterday'" in capsys.readouterr().err


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", "\t1", " =1", "\uff1d1"])
def test_formulas_are_disarmed_but_negative_numbers_stay_numbers(text):
    frame = pl.DataFrame({"name": [text], "names": [[text, "b"]], "effect": [-0.5]})
    assert spreadsheet_safe(frame).row(0) == (f"'{text}", f"'{text}; b", -0.5)
