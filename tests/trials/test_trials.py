"""The models and trials, on simulated claims that the product's simulator did not write."""

import shutil
from dataclasses import replace
from datetime import date

import numpy as np
import polars as pl
import pytest
import torch
from lifelines import KaplanMeierFitter
from polars.testing import assert_frame_equal
from scipy import sparse

from reindicate.propensity import FittedModels, fit_models
from reindicate.propensity.batches import make_batches, similar_lengths
from reindicate.propensity.cohorts import FollowUpEnd
from reindicate.propensity.histories import Stream
from reindicate.propensity.lstm.training import train_network
from reindicate.propensity.optimiser import Optimiser
from reindicate.propensity.training_data import TrainingData
from reindicate.protocols import estimate_study
from reindicate.protocols.trials.feasibility import feasibility
from reindicate.protocols.trials.ranking import IS_PRIMARY_BENEFIT
from tests.trials.conftest import build_cohorts

CPU = torch.device("cpu")


@pytest.fixture(scope="module")
def tables(cohorts, scores, study):
    return estimate_study(cohorts, scores, study)


def with_analysis(study, **settings):
    return study.model_copy(update={"analysis": study.analysis.model_copy(update=settings)})


def row(table, name, **keys):
    return table.filter(drug_name=name, **keys).row(0, named=True)


def trial_of(cohorts, name):
    return next(t for t in cohorts.trials if t.exposure.drug_name == name and t.role == "reported")


def users_of(cohorts, name):
    return np.flatnonzero(cohorts.exposure == trial_of(cohorts, name).exposure.exposure_id)


def only(cohorts, *names):
    return replace(
        cohorts,
        trials=[
            trial if trial.exposure.drug_name in names else replace(trial, role="challenge")
            for trial in cohorts.trials
        ],
    )


def test_the_helpful_drug_is_the_first_candidate_and_survives_its_challenges(tables):
    estimates = tables["effect_estimates"]
    candidates = estimates.filter(IS_PRIMARY_BENEFIT).sort("q_value")["drug_name"].to_list()
    # Here drug03's users were lucky: adjusting for the true confounders also gives z = -3.
    assert candidates in (["drug00"], ["drug00", "drug03"])
    helpful, harmful = row(estimates, "drug00"), row(estimates, "drug01")
    assert helpful["hr_ci_upper"] < 0.8 and harmful["hr_ci_lower"] > 1.2
    assert harmful["q_value"] < 0.05 and harmful["challenge"] is None
    assert (helpful["class_challenge"], helpful["lag_challenge"]) == ("held", "held")
    assert helpful["e_value"] > helpful["e_value_ci"] > 1


def test_weighting_removes_the_confounding_of_inert_drugs(tables):
    inert = tables["effect_estimates"].filter(pl.col("drug_name") > "drug01")
    assert inert["crude_risk_difference"].std() > 1.3 * inert["risk_difference"].std()
    assert (inert["p_value"] > 0.05).sum() >= 12
    assert inert["n_unbalanced_after"].sum() < inert["n_unbalanced_before"].sum() / 5


def test_the_order_of_flare_and_remission_is_found_unprompted(cohorts, scores):
    seen = cohorts.baseline.last_seen.toarray()
    names = cohorts.covariates["name"].to_list()
    flare, remission = (
        seen[:, next(i for i, name in enumerate(names) if name.startswith(start))]
        for start in ("Asthma", "Medical examination")
    )
    in_remission = (remission > 0) & (remission < flare)
    columns = scores.models["lstm"].summaries.T
    assert max(np.mean(column == in_remission) for column in columns) > 0.999


def test_crude_difference_is_kaplan_meier_without_prior_outcomes(cohorts, tables):
    trial = trial_of(cohorts, "drug05")
    rows, is_user = cohorts.member_rows[trial.members], cohorts.member_is_user[trial.members]
    event_day, risks = cohorts.event_day[rows, 0], []
    for arm in (is_user & (event_day >= 0), ~is_user & (event_day >= 0)):
        days = np.where(event_day > 0, event_day, cohorts.follow_up_days[rows])[arm]
        risks.append(1 - KaplanMeierFitter().fit(days, event_day[arm] > 0).predict(730))
    estimate = row(tables["effect_estimates"], "drug05")
    assert (event_day < 0).any()
    assert estimate["crude_risk_difference"] == pytest.approx(risks[0] - risks[1])


def test_tables_agree_with_each_other(cohorts, study, tables):
    estimate = row(tables["effect_estimates"], "drug03")
    last = row(tables["risk_curves"], "drug03", arm="users", day=730)
    assert (last["risk"], last["n_events"]) == (estimate["risk_users"], estimate["events_users"])
    subgroups = tables["subgroup_estimates"].filter(drug_name="drug03").group_by("dimension")
    assert subgroups.agg(pl.sum("n_users"))["n_users"].to_list() == [estimate["n_users"]] * 2
    pool = tables["comparator_pools"].filter(drug_name="drug03")
    assert pool["n"].sum() == estimate["n_comparators"] and len(pool) == 15
    attention = tables["attention"].filter(drug_name="drug03", kind="time", stream="diagnoses")
    assert attention["attention_share"].sum() == pytest.approx(1, abs=1e-4)
    diagnostics = row(tables["trial_diagnostics"], "drug03")
    assert diagnostics["weighted_auc"] == pytest.approx(0.5, abs=0.05)
    assert diagnostics["auc"] == pytest.approx(diagnostics["expected_auc"], abs=0.03)
    assert row(feasibility(cohorts, study), "drug03")["n_users"] == estimate["n_users"]


def test_the_same_seed_gives_the_same_numbers(tmp_path, cohorts, study, tables):
    fit_models(cohorts, study).save(tmp_path / "scores.npz")
    again = estimate_study(cohorts, FittedModels.load(tmp_path / "scores.npz"), study)
    for name, table in tables.items():
        assert_frame_equal(again[name], table, check_exact=True)


def test_each_estimand_and_model_gives_its_own_estimate(cohorts, scores, study):
    few = only(cohorts, "drug00")
    logistic = with_analysis(study, propensity=["logistic"])
    runs = [(scores, with_analysis(study, estimand=each)) for each in ("att", "ate", "overlap")]
    runs.append((fit_models(few, logistic), logistic))
    found = [estimate_study(few, *run)["effect_estimates"].row(0, named=True) for run in runs]
    assert len({each["risk_difference"] for each in found}) == 4
    assert all(each["ci_upper"] < 0 for each in found)


@pytest.mark.parametrize(
    ("domain", "status"), [("diagnosis", "no_overlap"), ("ingredient", "inseparable")]
)
def test_a_covariate_that_gives_the_drug_away_is_named(cohorts, scores, study, domain, status):
    users = users_of(cohorts, "drug04")
    flag = sparse.csr_array(
        np.isin(np.arange(len(cohorts.person)), users)[:, None].astype(np.int16)
    )
    last_seen = sparse.hstack([cohorts.baseline.last_seen, flag], format="csr")
    marked = replace(
        only(cohorts, "drug04", "drug05"),
        baseline=replace(cohorts.baseline, last_seen=last_seen),
        covariates=pl.concat(
            [cohorts.covariates, pl.DataFrame({"domain": domain, "code": "x", "name": "giveaway"})]
        ),
    )
    without_attention = replace(scores.models["lstm"], attention_share=np.empty(0))
    estimates = estimate_study(marked, FittedModels({"lstm": without_attention}), study)[
        "effect_estimates"
    ]
    flagged = row(estimates, "drug04")
    assert (flagged["status"], flagged["q_value"]) == (status, 1)
    assert flagged["status_detail"].endswith("giveaway")
    assert row(estimates, "drug05")["status"] == "ok"


@pytest.mark.parametrize("end", [FollowUpEnd.DEATH, FollowUpEnd.DISENROLLED])
def test_a_drug_whose_users_vanish_is_flagged_and_no_candidate(cohorts, scores, study, end):
    gone = users_of(cohorts, "drug06")[::2]
    days, ends, events = (
        each.copy() for each in (cohorts.follow_up_days, cohorts.follow_up_end, cohorts.event_day)
    )
    days[gone], ends[gone], events[gone] = 1, end, np.minimum(events[gone], 0)
    changed = replace(
        only(cohorts, "drug06"), follow_up_days=days, follow_up_end=ends, event_day=events
    )
    estimate = row(estimate_study(changed, scores, study)["effect_estimates"], "drug06")
    assert estimate["direction"] != "benefit"
    if end == FollowUpEnd.DEATH:
        assert estimate["ci_upper"] < 0 and estimate["status"] == "competing_death"
    else:
        assert estimate["has_unequal_loss"]


def test_a_benefit_confined_to_the_first_weeks_fails_the_lag(cohorts, scores, study):
    events, lagged = cohorts.event_day.copy(), cohorts.lagged_event_day.copy()
    early = np.setdiff1d(np.flatnonzero(events[:, 0] == 0)[::5], users_of(cohorts, "drug07"))
    events[early], lagged[early] = 1, -1
    changed = replace(only(cohorts, "drug07"), event_day=events, lagged_event_day=lagged)
    estimate = row(estimate_study(changed, scores, study)["effect_estimates"], "drug07")
    assert (estimate["direction"], estimate["lag_challenge"]) == ("benefit", "failed")
    assert estimate["challenge"] == "failed"


@pytest.mark.parametrize(("n_controls", "is_calibrated"), [(19, False), (20, True)])
def test_controls_that_share_a_benefit_explain_it_away(
    cohorts, scores, study, n_controls, is_calibrated
):
    rng = np.random.default_rng(0)
    risk = np.full(len(cohorts.person), 0.2)
    risk[users_of(cohorts, "drug00")] = 0.11
    has_event = rng.random((len(risk), n_controls)) < risk[:, None]
    days = has_event * ((cohorts.follow_up_days[:, None] + 1) // 2)
    changed = replace(
        only(cohorts, "drug00"),
        negative_controls=[f"control {number}" for number in range(n_controls)],
        event_day=np.hstack([cohorts.event_day, days]),
    )
    estimate = row(estimate_study(changed, scores, study)["effect_estimates"], "drug00")
    assert estimate["p_value"] < 1e-4 and estimate["calibrated_p_value"] > 0.05
    assert (estimate["is_calibrated"], estimate["direction"] == "benefit") == (
        is_calibrated,
        not is_calibrated,
    )


def test_beating_harmful_comparators_makes_no_candidate(cohorts, scores, study):
    events = cohorts.event_day.copy()
    harmed = np.concatenate([users_of(cohorts, f"drug{drug}")[::4] for drug in range(10, 15)])
    harmed = harmed[events[harmed, 0] == 0]
    events[harmed, 0] = (cohorts.follow_up_days[harmed] + 1) // 2
    tables = estimate_study(replace(cohorts, event_day=events), scores, study)
    estimates = tables["effect_estimates"]
    inert = row(estimates, "drug08")
    assert inert["p_value"] < 1e-4 and inert["risk_difference"] < 0
    assert (inert["status"], inert["q_value"]) == ("harmful_comparators", 1)
    cleared = row(tables["secondary_estimates"], "drug08", analysis="without_harmful_comparators")
    assert cleared["ci_lower"] < 0 < cleared["ci_upper"]
    assert estimates.filter(IS_PRIMARY_BENEFIT)["drug_name"].to_list() == ["drug00"]


def test_one_failed_trial_does_not_stop_the_others(cohorts, scores, study):
    logits = scores.models["lstm"].member_logits.copy()
    logits[trial_of(cohorts, "drug08").members] = np.nan
    broken = FittedModels({"lstm": replace(scores.models["lstm"], member_logits=logits)})
    estimates = estimate_study(only(cohorts, "drug08", "drug09"), broken, study)["effect_estimates"]
    assert dict(estimates["drug_name", "status"].rows()) == {"drug08": "failed", "drug09": "ok"}


def test_nobody_is_scored_by_a_network_that_saw_them(cohorts, study):
    examples = TrainingData.of(cohorts, with_analysis(study, max_training_people=500))
    for fold in (0, 1):
        trained = set(cohorts.person[examples.training(fold)])
        assert len(trained) == 500 and not trained & set(cohorts.person[examples.held_out(fold)])


def test_what_happens_after_an_index_date_never_reaches_its_row(tmp_path, root, cohorts, study):
    """All claims after the cut-off are shuffled between people; earlier rows must not move."""
    cut_off = date(2012, 1, 9)
    for name in ("claims", "vocabulary"):
        shutil.copytree(root / name, tmp_path / name)
    shutil.copy(root / "study.yml", tmp_path)
    for file in (tmp_path / "claims").glob("*/*.csv"):
        claims = pl.read_csv(file, infer_schema=False)
        is_later = pl.col("SVCDATE") > cut_off.isoformat()
        later = claims.filter(is_later).with_columns(pl.col("ENROLID").shuffle(seed=0))
        pl.concat([claims.filter(~is_later), later]).write_csv(file)
    changed = build_cohorts(tmp_path)
    assert_frame_equal(changed.covariates, cohorts.covariates)
    network = train_network(
        TrainingData.of(cohorts, with_analysis(study, max_training_people=500)), 0, "cpu"
    )

    def outputs(each):
        everyone = np.arange(len(each.person))
        values = np.empty((len(everyone), sum(network.sizes)), np.float32)
        groups = similar_lengths(each.histories, everyone, 256)
        for batch in make_batches(each.histories, each.baseline, groups, CPU):
            values[batch.rows] = torch.cat(network(batch)[:2], dim=1).detach()
        is_early = each.histories.day <= (cut_off - date(1970, 1, 1)).days
        return values[is_early], each.baseline.last_seen[is_early].toarray(), values[~is_early]

    before, after = outputs(cohorts), outputs(changed)
    assert len(before[0]) > 5000 and len(before[2]) != len(after[2])
    np.testing.assert_array_equal(before[1], after[1])
    np.testing.assert_allclose(before[0], after[0], atol=1e-4)


def test_a_copy_of_a_history_loses_only_the_named_codes():
    stream = Stream.from_events(
        np.array([0, 0, 0, 1]), np.array([5, 5, 9, 7]), np.array([1, 2, 1, 3]), 2
    )
    copied = stream.with_copies(np.array([0]), np.array([[1, 4]]))
    assert copied.lengths.tolist() == [2, 1, 1]
    assert (copied.day[-1], copied.codes[copied.code_offsets[-2] :].tolist()) == (5, [2])


def test_optimiser_steps_as_torchs_adamw():
    ours, theirs = torch.nn.Linear(3, 2), torch.nn.Linear(3, 2)
    theirs.load_state_dict(ours.state_dict())
    optimiser, oracle = (
        Optimiser(ours, 0.1),
        torch.optim.AdamW(theirs.parameters(), 0.01, weight_decay=0.1),
    )
    for inputs in torch.randn(5, 4, 3):
        optimiser.step(ours(inputs).square().sum(), 0.01)
        oracle.zero_grad()
        theirs(inputs).square().sum().backward()
        oracle.step()
    torch.testing.assert_close(ours.weight, theirs.weight)
