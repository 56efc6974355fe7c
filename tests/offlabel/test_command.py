"""`reindicate offlabel` from files to published tables, on simulated notes and claims."""

import contextlib
import io
import json

import duckdb
import polars as pl
import pytest

from reindicate.simulation.notes import write_simulated_notes
from reindicate_flows.cli import main

SECRET = "Zebediah Quillfeather"
PAIR = ["drug_name", "indication_name"]


def run(root, **sections):
    (root / "study.yml").write_text(json.dumps({"name": "off-label", **sections}))
    printed = io.StringIO()
    with contextlib.redirect_stdout(printed), contextlib.redirect_stderr(printed):
        code = main(["offlabel", str(root / "study.yml")])
    return code, printed.getvalue()


def read(root, query, database="results.duckdb"):
    with duckdb.connect(root / database, read_only=True) as connection:
        return connection.sql(query).pl()


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    root = tmp_path_factory.mktemp("notes")
    section = write_simulated_notes(root / "notes", ["belorvex"], "coronary artery disease")
    notes = root / "notes/notes.parquet"
    pl.read_parquet(notes).with_columns(pl.col("note_text") + f"\n\n{SECRET}").write_parquet(notes)
    code, printed = run(root, offlabel=section, publish={"min_cell_count": 15})
    assert code == 0, printed
    (root / "printed.txt").write_text(printed)
    return root


def test_planted_uses_are_found_and_decoys_are_not(study):
    truth = pl.read_csv(study / "notes/truth.csv")
    found = read(study, "from latest_offlabel_uses").join(truth, on=PAIR, how="left")
    planted = truth.filter(role="planted")
    assert len(found.filter(role="planted")) > len(planted) / 2
    assert (
        read(study, "from latest_offlabel_pairs").join(planted, on=PAIR)["probability"].min() > 0.5
    )
    assert set(found["role"].drop_nulls()) == {"planted"}
    assert found["role"].null_count() <= 0.1 * len(found)
    assert found["probability"].min() >= 0.95
    assert read(study, "select is_simulated from runs").item()


def test_findings_are_ordered_by_patients_and_by_risk(study):
    found = read(study, "from latest_offlabel_uses")
    assert found.sort("rank")["n_patients"].is_sorted(descending=True, nulls_last=True)
    risks = found.sort("risk_rank").select(pl.col("severity") * pl.col("n_patients")).to_series()
    assert risks.is_sorted(descending=True, nulls_last=True)
    assert found["rank"].to_list() != found["risk_rank"].to_list()


def test_ablation_has_every_feature_set_and_one_choice(study):
    ablation = read(study, "from latest_offlabel_ablation")
    assert len(ablation) == 14
    assert ablation.filter("is_selected")["feature_set"].to_list() == ["extended"]
    f1 = dict(ablation.filter(classifier="svm")["feature_set", "f1"].rows())
    assert f1["known uses"] < f1["all 24"]


def test_the_terminal_and_report_say_what_the_notes_add(study):
    f1 = dict(
        read(study, "select if(is_selected, 'used', feature_set), f1 from offlabel_ablation").rows()
    )
    gain = f"change F1 by {f1['used'] - f1['tables alone']:+.3f}"
    assert f1["used"] > f1["tables alone"]
    assert gain in " ".join((study / "printed.txt").read_text().split())
    assert gain in (study / "report.html").read_text()


def test_every_pair_is_scored(study):
    summary = dict(read(study, "select measure, value from latest_offlabel_summary").rows())
    scores = read(study, "from offlabel.pair_scores", "warehouse.duckdb")
    assert len(scores) == summary["pairs scored"] == summary["drugs"] * summary["indications"]


def test_small_counts_and_what_reveals_them_are_withheld(study):
    stored = read(study, "from estimates.offlabel_pairs", "warehouse.duckdb")
    both = stored.join(read(study, "from latest_offlabel_pairs"), on=PAIR, suffix="_published")
    revealing = {
        "n_patients": pl.col("n_patients"),
        "drug_first_fraction": pl.min_horizontal(
            "n_drug_first", pl.col("n_with_both") - pl.col("n_drug_first")
        ),
    }
    for column, count in revealing.items():
        small = both.filter(count.is_between(1, 14))
        assert small[f"{column}_published"].null_count() == len(small) > 0
        assert both[f"{column}_published"].count() > 0


def test_note_text_is_written_nowhere(study):
    written = [path for path in study.rglob("*") if path.is_file() and path.parent.name != "notes"]
    assert {"results.duckdb", "report.html", "warehouse.duckdb"} <= {path.name for path in written}
    assert not [path for path in written if b"Quillfeather" in path.read_bytes()]
    for database in ("results.duckdb", "warehouse.duckdb"):
        tables = read(study, "select schema_name, table_name from duckdb_tables()", database)
        for schema, table in tables.filter(pl.col("schema_name") != "raw").rows():
            assert SECRET not in str(read(study, f"from {schema}.{table}", database).rows())


@pytest.mark.parametrize(
    ("sections", "cause"),
    [({}, "needs data"), ({"offlabel": {"notes": ["notes.csv"]}}, "offlabel.known_uses")],
)
def test_a_study_that_lacks_something_says_what(tmp_path, sections, cause):
    code, printed = run(tmp_path, **sections)
    assert code == 1
    assert cause in printed
