"""`reindicate combine`, on copies of a published file that are given other trials."""

import math
import shutil
import subprocess

import duckdb
import numpy as np
import polars as pl
import pytest

from reindicate.study import StudyFolder, parse_study
from reindicate_flows.cli import main
from reindicate_flows.combine import combine
from reindicate_flows.steps import displaying
from reindicate_flows.terminal import TerminalDisplay
from tests.report.reading import figures, panels, parse, text
from tests.results.made_up import query

Z = 1.959964
HELPS, INERT = (0.7, 0.08), (1.0, 0.08)
METAFOR = """
rows <- read.csv("rows.csv")
for (drug in sort(unique(rows$drug))) {
  own <- rows[rows$drug == drug, ]
  random <- metafor::rma(own$y, sei = own$se, method = "PM", control = list(tol = 1e-10))
  common <- metafor::rma(own$y, sei = own$se, method = "FE")
  cat(exp(c(random$b, random$ci.lb, random$ci.ub)), sqrt(random$tau2), common$I2 / 100, common$QEp,
      exp(c(common$b, common$ci.lb, common$ci.ub)), common$pval, "\\n")
}
"""
FIGURES = """risk_ratio rr_ci_lower rr_ci_upper tau i_squared heterogeneity_p_value
    common_risk_ratio common_ci_lower common_ci_upper p_value"""


def estimate(ratio, error, **values):
    """Calibrated, beside a plain ratio that must not be the one pooled."""
    return {
        "calibrated_risk_ratio": ratio,
        "calibrated_ci_lower": ratio * math.exp(-Z * error),
        "calibrated_ci_upper": ratio * math.exp(Z * error),
        "risk_ratio": 3.0,
        "rr_ci_lower": 2.0,
        "rr_ci_upper": 4.5,
    } | values


@pytest.fixture
def site(published_template, tmp_path):
    def write(name, drugs, *statements):
        """A drug's id is its position, so the same id means another drug at another site."""
        shared = {
            "database": name,
            "disease": "gout",
            "follow_up_days": 730,
            "estimand": "att",
            "protocol": "new_user",
            "level": "ingredient",
            "outcome": "stroke",
            "comparator": "pooled",
            "is_primary": True,
            "status": "ok",
            "verdict": "no_clear_effect",
            "n_users": 1000,
        }
        rows = [
            shared | {"drug_id": str(at), "drug_name": drug} | values
            for at, (drug, values) in enumerate(drugs.items())
        ]
        path = shutil.copyfile(published_template.results, tmp_path / f"{name}.duckdb")
        with duckdb.connect(path) as results:
            [(run_id,)] = results.sql("select run_id from latest_runs").fetchall()
            results.register("rows", pl.DataFrame(rows).with_columns(run_id=pl.lit(run_id)))
            results.execute("delete from effect_estimates where run_id = ?", [run_id])
            results.execute("insert into effect_estimates by name from rows")
            for statement in statements:
                results.execute(statement.replace("RUN", f"'{run_id}'"))
        return str(path)

    return write


def combined(tmp_path, *arguments):
    assert main(["combine", *arguments, "--out", str(tmp_path / "out")]) == 0
    return StudyFolder.of(tmp_path / "out")


@pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
def test_pooled_figures_are_those_of_metafor(site, tmp_path):
    rng = np.random.default_rng(0)
    errors = rng.uniform(0.03, 0.3, (4, 12))
    ys = rng.normal(-0.2, np.hypot(errors, np.linspace(0, 0.4, 12)))
    rows = pl.DataFrame(
        (at, f"drug{chr(97 + drug)}ol", ys[at, drug], errors[at, drug])
        for at in range(4)
        for drug in range(12 - 3 * max(at - 1, 0))
    ).rename(dict(zip((f"column_{n}" for n in range(4)), ["site", "drug", "y", "se"], strict=True)))
    files = [
        site(f"site{at}", {drug: estimate(math.exp(y), se) for _, drug, y, se in own.rows()})
        for (at,), own in rows.group_by("site")
    ]
    found = query(combined(tmp_path, *files), "from latest_combined_estimates order by drug_name")
    rows.write_csv(tmp_path / "rows.csv")
    printed = subprocess.check_output(["Rscript", "-e", METAFOR], cwd=tmp_path, text=True)
    expected = np.array([line.split() for line in printed.splitlines()], float)
    assert found[FIGURES.split()].to_numpy() == pytest.approx(expected, rel=1e-4, abs=1e-6)
    assert set(found["n_databases"]) == {2, 3, 4}
    assert 0 == found["tau"].min() < 0.2 < found["tau"].max()


def test_only_what_replicates_is_a_candidate(site, tmp_path):
    doubted, failed = {"verdict": "doubtful"}, {"status": "unbalanced"}
    withheld = dict.fromkeys(estimate(1, 1))
    plain = withheld | {"risk_ratio": 0.7, "rr_ci_lower": 0.6, "rr_ci_upper": 0.817}
    opposite = estimate(1.5, 0.12, direction="harm")
    drugs = {
        "helpful": ([estimate(0.84, 0.1)] * 3, "candidate", 3),
        "harmful": ([estimate(1.4, 0.08)] * 2 + [estimate(*INERT)], "harm", 3),
        "biased in one": ([estimate(0.5, 0.05), *[estimate(*INERT)] * 2], "doubtful", 3),
        "fading": ([estimate(*HELPS, **doubted)] * 2 + [estimate(*HELPS)], "doubtful", 3),
        "contradicted": ([estimate(*HELPS)] * 2 + [opposite], "doubtful", 3),
        "inert": (
            [estimate(1.02, 0.08), estimate(*INERT), estimate(0.9, 0.1)],
            "no_clear_effect",
            3,
        ),
        "unbalanced": ([estimate(*HELPS, **failed)] * 2 + [estimate(*HELPS)], "unreliable", 1),
        "uncalibrated": ([plain, estimate(*HELPS), withheld], "candidate", 2),
    }
    files = [site(f"s{at}", {name: drug[0][at] for name, drug in drugs.items()}) for at in range(3)]
    folder = combined(tmp_path, *files)
    found = query(folder, "from combined_estimates")
    assert set(found["drug_name", "verdict", "n_databases"].rows()) == {
        (name, verdict, n) for name, (_, verdict, n) in drugs.items()
    }
    assert found.filter(is_calibrated=False)["drug_name"].to_list() == ["uncalibrated"]
    report = parse(folder)
    assert "2 of 8 drugs" in text(report, "//*[@class='headline']")
    plots = dict(figure for panel in panels(report).values() for figure in figures(panel))
    assert len(plots) == len(drugs)
    assert "pooled/helpful/stroke" in panels(report)
    assert plots["helpful: stroke"]["layout"]["yaxis"]["ticktext"] == [
        "s0", "s1", "s2", "Common effect", "Random effects"
    ]  # fmt: skip
    assert [trace["x"][0] for trace in plots["helpful: stroke"]["data"][:-1]] == pytest.approx(
        [0.84] * 5
    )


def test_a_design_that_looks_ahead_replicates_no_candidate(site, tmp_path):
    files = [
        site(name, {"aspirin": estimate(ratio, 0.1)}, "update runs set looks_ahead = true")
        for name, ratio in [("a", 0.7), ("b", 0.75)]
    ]
    assert query(combined(tmp_path, *files), "from combined_estimates")["verdict"][0] == "doubtful"


def test_drugs_match_by_name_and_synonym_and_the_rest_are_listed(site, tmp_path, capsys):
    def drugs(ratio, *names, pair):
        own = {name: estimate(ratio, 0.1) for name in names}
        return own | {"a pair": estimate(ratio, 0.1, level="combination", drug_id=pair)}

    def members(pair, *names):
        return [
            f"insert into drug_members values (RUN, 'combination', '{pair}', '', 'm{at}', '{name}')"
            for at, name in enumerate(names)
        ]

    first = site(
        "first",
        drugs(0.7, "Metformin HCl", "acetaminophen", "citalopram", pair="1+2"),
        *members("1+2", "metformin", "aspirin"),
    )
    second = site(
        "second",
        drugs(0.8, "escitalopram", "metformin", "paracetamol", pair="8+9"),
        *members("8+9", "Aspirin", "metformin hydrochloride"),
    )
    (tmp_path / "names.csv").write_text("drug,synonyms\nacetaminophen,paracetamol\n")
    combined(tmp_path, first, second)
    assert "from first: acetaminophen, citalopram" in capsys.readouterr().out
    folder = combined(tmp_path, first, second, "--drugs", str(tmp_path / "names.csv"))
    matched = query(folder, "from latest_combined_estimates")["drug_name"]
    assert sorted(matched) == ["Metformin HCl", "a pair", "acetaminophen"]
    unmatched = query(folder, "select database, drug_name from latest_unmatched_drugs")
    assert sorted(unmatched.rows()) == [("first", "citalopram"), ("second", "escitalopram")]
    assert query(folder, "from combined_estimates").height == 2 + 3


def codes(first):
    return f"""
        insert into code_sets (run_id, role, name, system, first_code, last_code, is_excluded)
        values (RUN, 'outcome', 'stroke', 'icd9', {first}, {first}, false)
    """


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ("disease = 'asthma'", "disease ('gout' against 'asthma')"),
        ("outcome = 'death'", "outcomes ('stroke' against 'death')"),
        ("follow_up_days = 365", "horizon ('730 days' against '365 days')"),
        ("estimand = 'ate'", "estimand ('att' against 'ate')"),
        ("comparator = 'same_class'", "comparator ('pooled' against 'same_class')"),
        ("database = 'FIRST'", "both are the database 'first'"),
        ("calibrated_risk_ratio = 0.7, calibrated_ci_lower = 0.5", "the same estimates"),
        ("is_primary = false", "has no trials"),
        ("n_users = 20; update code_sets set first_code = '428', last_code = '428'", "nothing in"),
    ],
)
def test_studies_of_different_questions_are_refused(site, tmp_path, capsys, change, named):
    first = site("first", {"aspirin": estimate(0.7, 0.1, calibrated_ci_lower=0.5)}, codes(434))
    changed = f"update effect_estimates set {change}"
    second = site("second", {"aspirin": estimate(0.8, 0.1)}, codes(434), changed)
    assert main(["combine", first, second, "--out", str(tmp_path / "out")]) == 1
    assert named in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_two_studies_of_the_same_claims_are_one_database(site, tmp_path, capsys):
    users = {"n_users": 900, "events_users": 85, "person_years_users": 1450, "standard_error": 0.01}
    first, again, other = (
        site(name, {"aspirin": estimate(ratio, 0.1, risk_difference=difference, **users | changes)})
        for name, ratio, difference, changes in [
            ("first", 0.7, -0.030, {}),
            ("again", 0.71, -0.029, {}),
            ("other", 0.72, -0.029, {"person_years_users": 1460}),
        ]
    )
    assert main(["combine", first, again, "--out", str(tmp_path / "out")]) == 1
    assert "with the same users" in capsys.readouterr().err
    assert main(["combine", first, other, "--out", str(tmp_path / "out")]) == 0


def test_a_studys_own_results_are_never_replaced(site, published, capsys):
    files = [site(name, {"aspirin": estimate(r, 0.1)}) for name, r in [("a", 0.7), ("b", 0.8)]]
    before = published.results.read_bytes()
    for _ in range(2):
        assert main(["combine", *files, "--out", str(published.root)]) == 1
        assert "holds a study" in capsys.readouterr().err
        published.study_file.unlink(missing_ok=True)
        published.warehouse.unlink(missing_ok=True)
    assert published.results.read_bytes() == before


def test_prefects_flow_pools_the_files_that_the_study_names(site, tmp_path, capsys):
    site("a", {"aspirin": estimate(*HELPS)}, codes(434))
    site("b", {"aspirin": estimate(0.75, 0.1)}, codes(4341))
    study = parse_study({"name": "any", "combine": {"results": ["a.duckdb", "b.duckdb"]}})
    pages, display = {}, TerminalDisplay()
    display.link = lambda keep_pages: pages.update(keep_pages())
    with displaying(display):
        combine(StudyFolder.of(tmp_path), study)
    assert "do not use the same codes for stroke" in "".join(capsys.readouterr())
    folder = StudyFolder.of(tmp_path / "combined")
    assert pages["Report"].parents[1] == StudyFolder.of(tmp_path).private("reports")
    assert pages["Report"].read_bytes() == folder.report.read_bytes()
    assert query(folder, "select verdict from latest_combined_estimates").item() == "candidate"
    assert main(["export", str(folder.root)]) == main(["report", str(folder.root)]) == 0
