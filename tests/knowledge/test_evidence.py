"""The evidence marts, over made-up runs stored and published as real ones are."""

import shutil

import polars as pl
import pytest

from reindicate.errors import ReindicateError
from reindicate.evidence.joint import link_evidence, study_facts
from reindicate.report.published import Published
from reindicate.report.screen import Screen
from reindicate.study import StudyFolder, load_study
from reindicate.warehouse.results import open_results, publish, save_run, start_run
from reindicate.warehouse.stored import result_frame
from reindicate_flows.cli import main
from tests.results.made_up import arms, query, trial

STUDY = """name: made up
source: {format: omop, path: omop}
disease: {name: coronary artery disease, icd9: [410-414]}
outcomes:
  - {name: stroke, icd9: [434]}
  - {name: heart failure, icd9: [428]}
knowledge:
  indications: uses.csv
  drugs: drugs.csv
  precision_at: [1, 2, 3]
"""
USES = """drug,disease,icd9,status
acetylsalicylic acid,Old myocardial infarction,412,approved
fenorvex,"Artery Disease, Coronary",,approved
galardane,coronary artery disease,,failed
davorvex,Stroke prevention,,approved
quietol,coronary artery disease,,off-label
quietol,coronary spasm,,approved
"""
DRUGS = """drug,synonyms,targets
acetylsalicylic acid,aspirin,A|B
fenorvex,,A|C
galardane,,A|B|D
brokenol,,A|B
quietol,,E
untriedol,,F
"""


def effect(drug, risk_difference, q_value, **values):
    figures = {"risk_difference": risk_difference, "q_value": q_value, "standard_error": 0.01}
    if q_value < 0.05 and "status" not in values:
        figures["direction"] = "benefit" if risk_difference < 0 else "harm"
    return trial(drug) | arms() | figures | values


EFFECTS = [
    effect("aspirin", -0.05, 0.001),
    effect("aspirin", 0.0, 1.0, outcome="heart failure"),
    effect("galardane hydrochloride", -0.04, 0.002),
    effect("davorvex", -0.03, 0.003),
    effect("challengol", -0.06, 0.0001, challenge="failed", lag_challenge="failed"),
    effect("orvexes", -0.02, 0.04, level="class"),
    effect("quietol", -0.01, 0.6, mortality="higher"),
    effect("fenorvex", 0.005, 0.9, n_users=5, events_users=1),
    effect("brokenol", -0.2, 0.001, status="unbalanced"),
    effect("brokenol", -0.2, 0.001, comparator="same_class", is_primary=False),
    effect("harmol", 0.05, 0.001),
]
MEMBERS = [
    {"level": "class", "drug_id": "orvexes", "ingredient_id": name, "ingredient_name": name}
    for name in ("fenorvex", "cororvex")
]


def ranking(drug_id, name, rank, disease="Coronary Artery Disease"):
    return {
        "disease_id": disease,
        "disease_name": disease,
        "is_study_disease": True,
        "level": "ingredient",
        "drug_id": drug_id,
        "drug_name": name,
        "rank": rank,
        "n_ranked": 3,
        "is_candidate": rank < 3,
    }


def pair(name, probability, indication="coronary artery disease", label_status="unlisted"):
    return {
        "drug_id": f"name:{name}",
        "drug_name": name,
        "indication_id": indication,
        "indication_name": indication,
        "probability": probability,
        "label_status": label_status,
        "is_finding": probability > 0.95,
    }


RUNS = {
    "screen": {
        "effect_estimates": result_frame("effect_estimates", EFFECTS),
        "drug_members": result_frame("drug_members", MEMBERS),
    },
    "literature": {
        "literature_rankings": pl.DataFrame(
            [
                ranking("D000001", "Brokenol", 1),
                ranking("D000002", "Galardane", 2),
                ranking("D000003", "Loneliol", 3),
                ranking("D000002", "Galardane", 1, disease="gout"),
            ]
        )
    },
    "offlabel": {
        "offlabel_pairs": pl.DataFrame(
            [
                pair("brokenol", 0.99),
                pair("galardane", 0.4),
                pair("galardane", 0.99, "gout", "known"),
            ]
        )
    },
}


def run(folder, kind):
    if kind == "preclinical":
        assert main(["preclinical", str(folder.study_file)]) == 0
        return
    study = load_study(folder.study_file)
    with start_run(folder, study, kind) as started:
        save_run(started, RUNS[kind], {})
        republish(folder)


def republish(folder):
    study = load_study(folder.study_file)
    link_evidence(folder, study)
    publish(folder, study)


def new_study(root):
    root.mkdir(exist_ok=True)
    for name, text in {"study.yml": STUDY, "uses.csv": USES, "drugs.csv": DRUGS}.items():
        (root / name).write_text(text)
    return StudyFolder.of(root)


def evidence(folder):
    return query(folder, "from candidate_evidence order by disease, position").drop("screen_run_id")


def by_drug(table, *columns):
    rows = table.filter(disease="coronary artery disease").select("drug_name", *columns).rows()
    return {name: values[0] if len(values) == 1 else tuple(values) for name, *values in rows}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = new_study(tmp_path_factory.mktemp("evidence"))
    for kind in ("screen", "literature", "offlabel", "preclinical"):
        run(folder, kind)
    return folder


@pytest.fixture
def copy(folder, tmp_path):
    return StudyFolder.of(shutil.copytree(folder.root, tmp_path / "copy", symlinks=True))


def test_trials_alone_decide_the_tiers(folder):
    assert list(by_drug(evidence(folder), "tier", "is_candidate").items()) == [
        ("aspirin", ("candidate", True)),
        ("galardane hydrochloride", ("candidate", True)),
        ("davorvex", ("candidate", True)),
        ("orvexes", ("candidate", True)),
        ("challengol", ("doubtful", False)),
        ("fenorvex", ("no_clear_effect", False)),
        ("Loneliol", ("not_tried", False)),
        ("untriedol", ("not_tried", False)),
        ("brokenol", ("unreliable_trial", False)),
        ("harmol", ("harm", False)),
        ("quietol", ("no_clear_effect", False)),  # Its users died sooner.
    ]
    assert by_drug(evidence(folder), "n_supporting")["brokenol"] == 3


def test_one_line_holds_a_drug_s_evidence_from_every_run(folder):
    columns = ("risk_difference", "label_status", "literature_rank", "offlabel_probability")
    lines = by_drug(evidence(folder), *columns, "nearest_treatment", "preclinical_score")
    assert lines["galardane hydrochloride"] == (
        *(-0.04, "failed", 2, 0.4),
        *("acetylsalicylic acid", pytest.approx(2 / 3, abs=1e-6)),
    )
    assert lines["harmol"] == (0.05, "not_listed", None, None, None, None)


def test_hits_are_marked_by_their_labels(folder):
    assert by_drug(evidence(folder).drop_nulls("finding"), "finding", "indication") == {
        "aspirin": ("already_indicated", "Old myocardial infarction"),
        "galardane hydrochloride": ("repurposing_candidate", "coronary artery disease"),
        "davorvex": ("indicated_for_outcome", "Stroke prevention"),
        "orvexes": ("already_indicated", "Artery Disease, Coronary (fenorvex)"),
        "challengol": ("repurposing_candidate", None),
    }
    near_misses = query(
        folder, "select indication from indication_matches where matched_by is null"
    )
    assert near_misses.rows() == [("coronary spasm",)]


def test_small_counts_stay_hidden(folder):
    assert by_drug(evidence(folder), "n_users", "risk_difference")["fenorvex"] == (None, None)


def test_evidence_about_another_disease_has_lines_of_its_own(folder):
    gout = evidence(folder).filter(disease="gout")
    columns = ["drug_name", "tier", "literature_rank", "offlabel_probability", "label_status"]
    assert gout.select(columns).rows() == [("Galardane", "not_tried", 1, 0.99, "off_label")]


def test_precision_is_the_share_of_known_treatments_with_ties_shared(folder):
    rows = query(folder, "from precision_at_k where scope = 'screened drugs' order by method, k")
    precision = dict(rows.group_by("method").agg("precision").rows())
    # The screen: challengol, aspirin (known), galardane. Targets: brokenol, galardane, then
    # aspirin and fenorvex, tied and both known.
    assert precision["screen"] == pytest.approx([0, 1 / 2, 1 / 3])
    assert precision["targets"] == pytest.approx([0, 0, 1 / 3])
    assert set(rows.select("n_drugs", "n_known", "chance").rows()) == {(8, 3, 3 / 8)}


def test_unlinked_drugs_are_counted(folder):
    rows = query(folder, "select source, unlinked_drugs, n_unlinked from drug_linkage")
    assert sorted(rows.filter(pl.col("n_unlinked") > 0).rows()) == [
        ("literature", ["Loneliol"], 1),
        ("screen", ["challengol", "cororvex", "harmol"], 3),
    ]


def test_the_order_of_runs_does_not_matter(folder, tmp_path):
    other = new_study(tmp_path)
    run(other, "literature")
    assert set(evidence(other)["tier"]) == {"not_tried"}
    for kind in ("preclinical", "offlabel", "screen"):
        run(other, kind)
    assert evidence(other).equals(evidence(folder))


def test_evidence_outlives_the_warehouse(folder, copy):
    copy.warehouse.unlink()
    run(copy, "screen")
    assert evidence(copy).equals(evidence(folder))


def test_an_edited_table_is_read_again_and_a_full_table_cannot_speak_of_drugs_it_lacks(copy):
    others = "".join(f"drug{number}x,gout,,approved\n" for number in range(500))
    (copy.root / "uses.csv").write_text(USES + others)
    republish(copy)
    lines = by_drug(evidence(copy), "label_status", "finding")
    assert lines["challengol"] == (None, "label_unknown")
    assert lines["davorvex"] == ("not_listed", "indicated_for_outcome")


def test_a_contraindicated_drug_has_no_support(copy):
    (copy.root / "uses.csv").write_text(
        USES + "brokenol,coronary artery disease,,contraindicated\n"
    )
    republish(copy)
    n_supporting, reason = by_drug(evidence(copy), "n_supporting", "reason")["brokenol"]
    assert n_supporting == 0
    assert reason.endswith("It is contraindicated in the disease.")


def test_a_disease_that_the_tables_do_not_know_makes_no_discoveries(copy):
    (copy.root / "uses.csv").write_text("drug,disease\naspirin,ischaemic heart disease\n")
    republish(copy)
    assert set(evidence(copy)["finding"].drop_nulls()) == {"label_unknown"}


def test_a_prevention_study_has_a_line_for_each_outcome(copy):
    lines = [line for line in STUDY.splitlines() if not line.startswith("disease:")]
    copy.study_file.write_text("\n".join([*lines, "disease: everyone"]))
    run(copy, "screen")
    columns = ["disease", "drug_name", "finding"]
    hits = evidence(copy).filter(pl.col("drug_name").is_in(["aspirin", "davorvex"]))
    assert hits.drop_nulls("status").select(columns).rows() == [
        ("heart failure", "aspirin", None),
        ("stroke", "aspirin", "repurposing_candidate"),
        ("stroke", "davorvex", "already_indicated"),
    ]


def test_a_drug_that_prevents_two_outcomes_is_labelled_for_each_in_the_report(copy):
    lines = [line for line in STUDY.splitlines() if not line.startswith("disease:")]
    copy.study_file.write_text("\n".join([*lines, "disease: everyone"]))
    (copy.root / "uses.csv").write_text(USES + "quietol,heart failure,,approved\n")
    both = [effect("davorvex", -0.03, 0.003, outcome=name) for name in ("stroke", "heart failure")]
    with start_run(copy, load_study(copy.study_file), "screen") as started:
        save_run(started, {"effect_estimates": result_frame("effect_estimates", both)}, {})
        republish(copy)
    with open_results(copy) as results:
        screen = Screen(Published.read(results))
    assert {trial["outcome"]: screen.label_sentence(trial) for trial in screen.trials} == {
        "stroke": "Already indicated for this disease.",
        "heart failure": "Not listed for this disease: a new use.",
    }


def test_a_table_of_indications_without_any_is_refused(tmp_path):
    folder = new_study(tmp_path)
    (tmp_path / "uses.csv").write_text("drug,illness,atc\naspirin,gout,B01\n")
    with pytest.raises(ReindicateError, match=r"uses\.csv: holds no indications"):
        study_facts(folder, load_study(folder.study_file))


def test_the_command_says_what_the_study_lacks(tmp_path, capsys):
    (tmp_path / "study.yml").write_text("name: empty\n")
    assert main(["preclinical", str(tmp_path)]) == 1
    assert "needs knowledge.indications" in capsys.readouterr().err
