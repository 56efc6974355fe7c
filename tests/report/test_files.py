"""The files that `reindicate report` writes beside the page."""

import csv
import json
import re
from base64 import b64decode
from collections import Counter
from xml.etree import ElementTree

import polars as pl
import pytest

from reindicate.report import forest_image
from reindicate.report.flow_diagram import ENDINGS
from reindicate.study import parse_study
from reindicate_flows.cli import main
from tests.report.reading import parse, query, text


def test_the_command_writes_tables_that_a_spreadsheet_will_not_run(edited, tmp_path):
    folder = edited(
        *(
            f"update {name} set drug_name = '=1+' || drug_name"
            for name in (
                "effect_estimates",
                "covariate_balance",
                "full_covariate_balance",
                "follow_up_summary",
                "effect_summary",
                "secondary_estimates",
                "subgroup_estimates",
            )
        )
    )
    folder.report.unlink()
    assert main(["report", str(folder.root), "--manuscript", str(tmp_path / "paper")]) == 0
    assert folder.report.exists()

    def read(name):
        with (tmp_path / "paper" / name).open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    results, baseline = read("results.csv"), read("baseline_characteristics.csv")
    assert len(results) == len(query(folder, "from effect_estimates"))
    cells = [cell for row in results + baseline for cell in row.values()]
    assert not any(cell.startswith(("=", "+", "-", "@")) for cell in cells)
    women = query(folder, "from covariate_balance where covariate = 'Female' order by all")[0]
    key = (f"'{women['drug_name']}", women["outcome"], women["propensity_model"], "Female")
    [row] = [
        row
        for row in baseline
        if (row["Drug"], row["Outcome"], row["Propensity model"], row["Characteristic"]) == key
    ]
    assert row["Users"] == f"{women['n_with_users']:,} ({women['mean_users']:.1%})"
    assert (results[0]["Follow-up (days)"], results[0]["Simulated"]) == ("730", "yes")
    assert len(read("sensitivity_and_subgroups.csv")) == sum(
        len(query(folder, f"from {name}_estimates")) for name in ("secondary", "subgroup")
    )
    assert ("In the data", "4000") in [(r["Rule"], r["Remaining"]) for r in read("attrition.csv")]
    check_supplement(folder, tmp_path / "paper", read)
    forest = ElementTree.parse(tmp_path / "paper" / "forest.svg").getroot()
    assert "Risk over 2 years, in simulated claims: against other drugs" in forest.itertext()


def check_supplement(folder, paper, read):
    trials = query(folder, "from effect_estimates where n_users is not null")
    assert len(list(paper.glob("flow_diagrams/*.svg"))) == len(read("results.csv"))
    words = " ".join(ElementTree.parse(min(paper.glob("flow_diagrams/*"))).getroot().itertext())
    assert "People in the data: 4,000" in words
    assert "Reached the end of follow-up" in words

    endings = ["Had the outcome", *ENDINGS.values()]
    whole = [arm for arm in read("follow_up.csv") if all(arm[ending] for ending in endings)]
    assert whole
    for arm in whole:
        # Each of the seven counts is rounded to a multiple of 5.
        assert sum(int(arm[each]) for each in endings) == pytest.approx(
            int(arm["Index dates"]), abs=20
        )
        assert float(arm["Lower quartile"]) <= float(arm["Median days"]) <= 730

    n_rows = Counter(
        (row["Drug"], row["Level"], row["Outcome"]) for row in read("covariate_balance.csv")
    )
    assert n_rows
    assert set(n_rows.values()) <= {trial["n_covariates"] for trial in trials}
    assert {row["Role"] for row in read("code_lists.csv")} >= {"disease", "outcome"}
    assert re.search(
        r"SIMULATED .* observed from \w+ 20\d\d to", (paper / "methods.html").read_text()
    )


def test_the_protocol_describes_the_rules_that_the_run_stored(edited):
    def with_newer_rules(connection):
        [(stored,)] = connection.sql("select study from runs where kind = 'screen'").fetchall()
        study = json.loads(stored)
        mace = [{"icd10": "I21", "setting": "inpatient", "position": "primary"}, {"death": True}]
        high = {"loinc": "4548-4", "above": 9, "unit": "%"}
        study["outcomes"][0] = {
            "name": study["outcomes"][0]["name"],
            "any_of": mace,
            "prior": "allow",
        }
        study["eligibility"] = {
            "sex": "female",
            "require": [{"name": "poor control", "measurement": high, "window": [-180, -1]}],
        }
        study["design"] |= {"washout_days": 400, "follow_up": "on_treatment"}
        changed = parse_study(study).model_dump_json()
        connection.execute("update runs set study = ? where kind = 'screen'", [changed])

    said = text(parse(edited(with_newer_rules)), "//*[@id='protocol']")
    for words in (
        "first fill of a drug after 400 days without it",
        "Only female people",
        "With poor control (a result of LOINC 4548-4 above 9 %) from 180 days before",
        "(ICD-10 I21, in hospital, as the primary diagnosis; or death from any cause), keeping",
        "death is an event, and does not compete",
        "people who stop or switch are like those who go on",
    ):
        assert words in said


def test_without_results_the_command_says_what_to_run(tmp_path, capsys):
    assert main(["report", str(tmp_path)]) == 1
    assert "reindicate screen" in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == []


def test_the_forest_image_is_to_scale_and_keeps_names_as_text(published):
    sound = "from effect_estimates where is_primary and status = 'ok' and outcome = 'stroke'"
    rows = query(published, f"{sound} limit 3")
    estimates = pl.DataFrame(rows, infer_schema_length=None).with_columns(
        drug_name=pl.Series(["<b>&\x01", "{{ 7*7 }}", "c"]),
        adjusted_risk_difference=pl.Series([-0.02, 0, 0.04]),
        adjusted_ci_lower=-0.05,
        adjusted_ci_upper=0.05,
    )
    svg = ElementTree.fromstring(b64decode(forest_image(estimates).partition(",")[2]))
    assert {"<b>&", "{{ 7*7 }}"} <= {
        (label.text or "").strip() for label in svg.iterfind("{*}text")
    }
    a, b, c = (float(point.get("x")) for point in svg.iterfind("{*}rect[@x]"))
    assert c - b == pytest.approx(2 * (b - a))
    assert b > a
    ElementTree.fromstring(b64decode(forest_image(estimates.clear()).partition(",")[2]))
