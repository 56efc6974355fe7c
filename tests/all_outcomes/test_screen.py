"""A whole screen of all outcomes, on simulated claims."""

import shutil

import duckdb
import numpy as np
import polars as pl
import pytest

from reindicate.estimators.contrasts import Contrast
from reindicate.propensity import FittedModels
from reindicate.protocols import estimate_study
from reindicate.protocols.new_user.all_outcomes.contexts import GroupContexts, group_cohorts
from reindicate.protocols.new_user.all_outcomes.feasibility import group_feasibility
from reindicate.protocols.new_user.findings import mark_findings
from reindicate.protocols.new_user.pool_audit import withdraw_common_mortality
from reindicate.protocols.new_user.trial_result import OVERALL, LogRatio, TrialResult
from reindicate.protocols.trials.loading import load_cohorts
from reindicate.protocols.trials.risks import risk_columns
from reindicate.study import StudyFolder, parse_study
from reindicate.warehouse import connect
from reindicate.warehouse.results import with_verdicts
from reindicate.warehouse.stored import result_frame
from reindicate_flows.cli import main
from reindicate_flows.confirm import confirm
from reindicate_flows.screen import SCORES_FILE
from tests.all_outcomes.conftest import HEART_FAILURE
from tests.results.made_up import DESIGN, arms, query, trial


@pytest.fixture(scope="module")
def pairs(screened):
    return query(screened.folder, "from latest_effect_estimates")


@pytest.fixture(scope="module")
def cohorts(screened):
    with connect(screened.folder) as connection:
        return load_cohorts(connection, screened.study)


@pytest.fixture(scope="module")
def fitted(screened):
    [saved] = screened.folder.private("scores").glob(f"*/{SCORES_FILE}")
    return FittedModels.load(saved)


def test_every_pair_has_a_row_and_the_planted_effects_are_found_in_full(screened, pairs):
    groups = query(screened.folder, "from latest_outcome_groups")
    assert groups.filter(~pl.col("is_screened"))["group_id"].to_list() == ["ccs:101"]
    assert pairs["is_primary"].all()
    assert pairs.height == 10 * (groups.height - 1) > 300

    findings = pairs.drop_nulls("direction")
    assert not findings["is_first_pass"].any()
    assert set(findings["outcome"]) == {HEART_FAILURE}
    assert set(findings.filter(direction="benefit")["drug_name"]) == set(screened.helpful)
    assert set() < set(findings.filter(direction="harm")["drug_name"]) <= set(screened.harmful)
    assert findings["is_candidate"].any()
    assert findings.filter(direction="benefit")["challenge"].is_not_null().all()
    assert findings["hazard_ratio"].is_not_null().all()
    audit = query(screened.folder, "from latest_comparator_audit").filter(outcome=HEART_FAILURE)
    assert set(audit["drug_name"]) >= set(findings["drug_name"])


def test_false_discoveries_are_controlled_over_all_pairs(pairs):
    best = pairs.filter(direction="benefit").sort("q_value").row(0, named=True)
    assert best["q_value"] == pytest.approx(best["calibrated_p_value"] * pairs.height, rel=0.02)


def test_a_listed_indication_is_doubtful_by_its_code_or_its_name(screened, pairs):
    listed = pairs.filter(own_indication="listed")
    assert set(listed.select("drug_name", "outcome", "verdict").rows()) == {
        (screened.harmful[0], HEART_FAILURE, "doubtful"),
        (screened.helpful[0], "Asthma", "doubtful"),
    }
    assert listed["verdict_reason"].str.contains("list this outcome as an indication").all()


@pytest.mark.parametrize("follow_up", ["intention_to_treat", "on_treatment"])
def test_pairs_agree_with_their_own_screens(screened, cohorts, fitted, follow_up):
    values = screened.study.model_dump(mode="json", exclude_defaults=True)
    values |= {"design": {"follow_up": follow_up}}

    study, named = parse_study(values), parse_study(values | {"outcomes": DESIGN["outcomes"]})
    together = estimate_study(cohorts, fitted, study)["effect_estimates"]
    contexts, names = GroupContexts.of(cohorts, fitted, study), cohorts.diagnosis_groups.names
    alone = pl.concat(
        estimate_study(*contexts.of_group(names.index(name)), named)["effect_estimates"]
        for name in (HEART_FAILURE, "Asthma")
    )
    both = alone.join(together, ["drug_id", "outcome"])
    gaps = (both["risk_difference"] - both["risk_difference_right"]) / both["standard_error"]
    assert (gaps.abs() < 0.5).mean() >= 0.9
    ratios = both["standard_error_right"] / both["standard_error"]
    assert ratios.median() == pytest.approx(1, abs=0.1)
    for count in ("n_users", "events_users", "person_years_users"):
        assert np.allclose(both[count], both[f"{count}_right"])


def test_a_control_never_calibrates_the_group_that_holds_it(screened, cohorts):
    groups = cohorts.diagnosis_groups
    group = groups.names.index("Other ear and sense organ disorders")
    earwax = 1 + cohorts.negative_controls.index("impacted earwax")
    assert groups.overlapping_controls[group] == [earwax]
    trials = group_cohorts(cohorts, group).trials
    assert all(each.exposure.excluded_controls == [earwax] for each in trials)


def test_a_first_pass_is_never_a_candidate_or_a_harm():
    rows = [trial(way, direction=way, is_first_pass=True, **arms()) for way in ("benefit", "harm")]
    frames = {"effect_estimates": result_frame("effect_estimates", rows)}
    judged = with_verdicts(frames, parse_study({"name": "x"} | DESIGN))
    assert judged["verdict"].to_list() == ["doubtful", "doubtful"]


def test_a_few_events_in_a_small_arm_are_no_finding_among_thousands():
    """Four events where 0.16 are expected has an exact p-value of 0.00002."""
    risks, sizes = np.array([4 / 80, 20 / 10_000]), [80, 10_000]
    contrast = Contrast(risks.tolist(), np.diag(risks * (1 - risks) / sizes), sizes)
    row = {"status": "ok"} | risk_columns(contrast, contrast.risk_difference())
    result = TrialResult(None, 0, {}, row, True, contrast, is_among_all_outcomes=True)
    result.measured[OVERALL] = LogRatio(*contrast.log_ratio_to_test())
    failed = [TrialResult(None, 0, {}, {"status": "failed"}) for _ in range(8000)]
    mark_findings([result, *failed], 0.05)
    assert "direction" not in row
    assert row["adjusted_ci_lower"] < 0


def test_a_refit_warns_of_deaths_but_claims_no_lives_saved_without_other_drugs_to_go_by():
    rows = [{"mortality": way} for way in ("higher", "lower")]
    withdraw_common_mortality(
        [TrialResult(None, 0, {}, row, is_among_all_outcomes=True) for row in rows]
    )
    assert rows == [{"mortality": "higher"}, {}]


def test_a_dry_run_sizes_three_groups(screened, cohorts, pairs):
    sized = group_feasibility(cohorts, screened.study)
    assert sized["outcome"].n_unique() == 3
    both = sized.join(pairs, ["drug_id", "outcome"])
    assert both.height == 30
    assert (both["n_users"] - both["n_users_right"]).abs().max() < 5


def test_rankings_in_the_table_and_the_terminal(screened, capsys):
    ranks = query(screened.folder, "from latest_pair_rankings")
    for_outcome = ranks.filter(outcome=HEART_FAILURE).sort("rank_for_outcome")["drug_name"]
    assert set(for_outcome[:2]) == set(screened.helpful)
    assert set(for_outcome[-2:]) == set(screened.harmful)
    first = ranks.filter(rank_for_drug=1).join(ranks.filter(verdict="candidate"), "drug_name")
    assert set(first["outcome"]) == {HEART_FAILURE}
    assert "Findings: drugs ranked for each outcome" in screened.printed
    assert "doubtful: its indication" in screened.printed

    study = str(screened.folder.study_file)
    assert main(["rank", study, "--outcome", "congestive", "--top", "2"]) == 0
    printed = capsys.readouterr().out
    assert [name for name in for_outcome if name in printed] == for_outcome[:2].to_list()
    assert main(["rank", study, "--drug", screened.helpful[0].upper(), "--top", "1"]) == 0
    assert "Congestive heart failure" in capsys.readouterr().out
    assert main(["rank", study, "--outcome", "dis"]) == 1
    assert "is in several names" in capsys.readouterr().err


def test_first_passes_that_replicate_are_no_candidate(screened, tmp_path):
    files = []
    for name, factor in (("north", 1), ("south", 2)):
        files.append(str(shutil.copyfile(screened.folder.results, tmp_path / f"{name}.duckdb")))
        with duckdb.connect(files[-1]) as results:
            results.execute(
                "update effect_estimates set database = $name, n_users = n_users * $factor,"
                " risk_ratio = risk_ratio * $factor,"
                " verdict = if(direction = 'benefit', 'candidate', verdict),"
                " is_first_pass = is_first_pass or drug_name = $drug",
                {"name": name, "factor": factor, "drug": screened.helpful[0]},
            )
            results.execute(f"delete from effect_estimates where outcome[1] = '{name[0].upper()}'")
    assert main(["combine", *files, "--out", str(tmp_path / "out")]) == 0
    pooled = query(StudyFolder.of(tmp_path / "out"), "from latest_combined_estimates")
    verdicts = dict(pooled.filter(outcome=HEART_FAILURE).select("drug_name", "verdict").rows())
    assert [verdicts[drug] for drug in screened.helpful] == ["doubtful", "candidate"]


def test_candidates_are_tested_in_the_people_held_out(screened, pairs, tmp_path):
    folder = StudyFolder.of(shutil.copytree(screened.folder.root, tmp_path / "copy", symlinks=True))
    confirm(folder, screened.study)
    tested = query(folder, "from latest_confirmations")
    assert set(tested.select("drug_name", "outcome", "status").rows()) == {
        (drug, HEART_FAILURE, "ok") for drug in pairs.filter("is_candidate")["drug_name"]
    }
    assert (tested["risk_difference"] < 0).all()
