import re

import polars as pl
import pytest

from reindicate.simulation.settings import Settings
from reindicate.simulation.study_folder import simulate
from reindicate.study import StudyFolder, load_study
from reindicate.validation.data_sets import Prepared
from reindicate.validation.metrics import summarise
from reindicate.validation.report_card import report_card
from reindicate.validation.screening import DECIDING_CODE
from reindicate.validation.truth import UnknownTruthError
from reindicate.warehouse.results import open_results
from reindicate_flows.cli import main
from reindicate_flows.demo import screen_beside_truth


def test_the_demo_shows_the_truth_runs_twice_and_can_be_graded(tmp_path, capsys, monkeypatch):
    command = ["demo", str(tmp_path / "my demo"), "--people", "900", "--drugs", "8"]
    with monkeypatch.context() as patched:
        patched.setattr("reindicate_flows.demo.TEXT_MODULES", ["not_installed"])
        patched.setattr("reindicate_flows.demo.screen_beside_truth", lambda folder: None)
        assert main(command) == 0
    assert "need the 'text' extra" in capsys.readouterr().out
    assert main(command) == 0
    output = capsys.readouterr().out
    assert "simulated" in output.splitlines()[0]
    planted = pl.read_csv(tmp_path / "my demo/truth.csv").filter(outcome="heart failure")
    for name, ratio in planted.select("drug_name", "hazard_ratio").iter_rows():
        line = re.findall(rf"^{name} .*", output, re.M)[0]
        assert line.rstrip().endswith("%" if ratio == 1 else f"{ratio:.2f}")
    study = load_study(tmp_path / "my demo/study.yml")
    assert study.literature
    assert study.offlabel

    folder = StudyFolder.of(tmp_path / "my demo")
    with open_results(folder) as results:
        before = results.table("effect_estimates").fetchall()
    assert main(["validate", "--study", str(folder.study_file)]) == 0
    output = capsys.readouterr().out
    assert "Reusing the trained model" in output
    assert "True difference" in output
    with open_results(folder) as results:
        assert results.table("effect_estimates").fetchall() == before
        [(n_found, n_drugs)] = results.sql(
            "select n_found, n_drugs from latest_report_card "
            "where users = 'any' and planted_risk_ratio = 0.8"
        ).fetchall()
    words = f"a 20% lower risk of heart failure would be found for {n_found} of {n_drugs} drugs"
    assert words in " ".join(output.split())
    page = folder.report.read_text(encoding="utf-8")
    assert words in page
    assert "made with other settings" not in page


def test_the_demo_leaves_a_real_study_alone(tmp_path, capsys):
    (tmp_path / "study.yml").write_text("name: mine\n")
    assert main(["demo", str(tmp_path)]) == 1
    assert "not simulated" in capsys.readouterr().err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["name: mine\n"]


def test_a_screen_of_healthy_users_covers_the_truth_and_finds_no_false_effect(
    tmp_path, capsys, monkeypatch
):
    options = "--scenarios healthy_opposite --people 10000 --drugs 24 --rare-codes 20 --data-sets 1"
    command = ["validate", str(tmp_path), *options.split(), "--propensity", "lstm"]
    assert main([*command, "--keep"]) == 0
    table = capsys.readouterr().out
    assert "| healthy_opposite | ingredient | new_user | lstm | 1 | 48 |" in table
    (stored,) = tmp_path.glob("*.parquet")
    trials = pl.read_parquet(stored)
    (figures,) = summarise(trials).iter_rows(named=True)
    # An interval that truly covers 95% of the time misses over 6 of 48 once in a hundred screens.
    for share in ("ok", "calibrated_coverage", "late_coverage"):
        assert figures[share]["value"] >= 42 / 48, share
    # Doubtful findings count too, whether true or false.
    findings = trials.drop_nulls("direction")
    assert (findings["planted_hazard_ratio"] == 1).sum() <= 1
    assert (findings["planted_hazard_ratio"] != 1).sum() >= 3

    prepared = Prepared(*(tmp_path / "prepared").iterdir())
    tables = report_card(prepared.cohorts(), prepared.fitted(), prepared.study())
    in_all = tables["report_card"].filter(users="any")
    card = in_all.group_by("planted_risk_ratio").agg(pl.mean("power", "coverage"))
    power = dict(card["planted_risk_ratio", "power"].rows())
    assert power[0.9] < 0.15 < 0.4 < power[0.7]
    assert power[1.25] < 0.4 < 0.7 < power[1.5]
    assert card["coverage"].min() > 0.85
    controls = tables["report_card_controls"]
    assert controls.height == 36
    assert (controls["n_candidates"] > 0).sum() <= 5

    monkeypatch.delattr("reindicate.validation.data_sets.simulate")
    monkeypatch.setattr("reindicate_flows.validation.screen", lambda prepared, progress: trials)
    for n_files, code in enumerate([DECIDING_CODE, (*DECIDING_CODE, "sql.py")], start=1):
        monkeypatch.setattr("reindicate_flows.validation.DECIDING_CODE", code)
        assert main(command) == 0
        assert capsys.readouterr().out == table
        assert len(list(tmp_path.glob("*.parquet"))) == n_files


def test_validation_of_classes_and_protocols_keeps_only_estimates(tmp_path, capsys):
    options = (
        "--people 600 --drugs 16 --negative-controls 0 --rare-codes 20 --data-sets 1 "
        "--propensity logistic --scenarios classes_and_synergy --protocols liu2021 new_user"
    )
    assert main(["validate", str(tmp_path), *options.split()]) == 0
    table = capsys.readouterr().out
    for method in ("ingredient | new_user", "ingredient | liu2021", "class | new_user"):
        assert f"| classes_and_synergy | {method} | logistic | 1 |" in table
    (stored,) = (path for path in tmp_path.iterdir() if path.name != ".lock")
    classes = pl.read_parquet(stored).filter(level="class", protocol="new_user")
    helpful, *inert, harmful = classes.sort("planted_hazard_ratio")["true_risk_ratio"]
    assert helpful < 0.75 < min(inert) <= max(inert) < 1.25 < harmful


@pytest.mark.parametrize(
    ("before", "after", "cause"),
    [
        ("[I509]", "[I50]", "truth is not known for the outcome 'heart failure'"),
        ("path: claims", "path: real", "not the simulated claims"),
        ("name: simulated", "name: simulated\ndesign: {protocol: liu2021}", "only new_user"),
        ("name: simulated", "name: simulated\ndesign: {follow_up_days: 900}", "known for 730 days"),
    ],
)
def test_no_truth_is_claimed_for_a_study_changed_beyond_it(tmp_path, before, after, cause):
    study_file = simulate(tmp_path, Settings(people=5, negative_controls=0)).study_file
    study_file.write_text(study_file.read_text().replace(before, after))
    with pytest.raises(UnknownTruthError, match=cause):
        screen_beside_truth(StudyFolder.of(study_file))
