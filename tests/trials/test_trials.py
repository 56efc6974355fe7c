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
from reindicate.propensity.baseline import by_recency
from reindicate.propensity.batches import make_batches, similar_lengths
from reindicate.propensity.histories import Stream
from reindicate.propensity.lstm.training import train_network
from reindicate.propensity.optimiser import Optimiser
from reindicate.propensity.training_data import TrainingData
from reindicate.protocols import estimate_study
from reindicate.protocols.trials.feasibility import feasibility
from reindicate.warehouse.results import with_verdicts
from tests.trials.changes import only, row, trial_of, users_of
from tests.trials.conftest import build_cohorts

CPU = torch.device("cpu")


@pytest.fixture(scope="module")
def tables(cohorts, scores, study):
    return estimate_study(cohorts, scores, study)


def with_analysis(study, **settings):
    return study.model_copy(update={"analysis": study.analysis.model_copy(update=settings)})


def test_the_helpful_drug_is_the_first_candidate_and_survives_its_challenges(tables, study):
    estimates = with_verdicts(tables, study)
    candidates = estimates.filter("is_candidate").sort("q_value")["drug_name"].to_list()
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
    seen = cohorts.baseline.last_seen().toarray()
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
    started = np.array([each.drug_id for each in cohorts.exposures])[cohorts.exposure[rows]]
    is_comparator = ~is_user & ~np.isin(started, tables["comparator_audit"]["drug_id"])
    for arm in (is_user & (event_day >= 0), is_comparator & (event_day >= 0)):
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
    left_out = set(tables["comparator_audit"]["drug_name"]) - {"drug03"}
    assert {"drug00", "drug01"} <= left_out
    assert pool["n"].sum() == estimate["n_comparators"] and len(pool) == 15 - len(left_out)
    periods = tables["effects_over_time"].filter(drug_name="drug03")
    on_drug = row(tables["secondary_estimates"], "drug03", analysis="per_protocol")
    assert periods["events_users"].sum() == on_drug["events_users"]
    assert periods["person_years_users"].sum() == pytest.approx(on_drug["person_years_users"])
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
    ("domain", "status"),
    [("diagnosis", "no_overlap"), ("ingredient", "inseparable"), ("ingredient", "ok")],
)
def test_a_covariate_that_gives_the_drug_away_is_named(cohorts, scores, study, domain, status):
    """A background drug that everyone fills on the index day gives nothing away."""
    users = np.arange(len(cohorts.person)) if status == "ok" else users_of(cohorts, "drug04")
    flag = sparse.csr_array(
        np.isin(np.arange(len(cohorts.person)), users)[:, None].astype(np.int16)
    )
    last_seen = sparse.hstack([cohorts.baseline.last_seen(), flag], format="csr")
    marked = replace(
        only(cohorts, "drug04", "drug05"),
        baseline=replace(cohorts.baseline, recency=by_recency(last_seen)),
        covariates=pl.concat(
            [cohorts.covariates, pl.DataFrame({"domain": domain, "code": "x", "name": "giveaway"})]
        ),
    )
    without_attention = replace(scores.models["lstm"], attention_share=np.empty(0))
    tables = estimate_study(marked, FittedModels({"lstm": without_attention}), study)
    estimates = tables["effect_estimates"]
    flagged = row(estimates, "drug04")
    assert flagged["status"] == status
    if status != "ok":
        assert flagged["q_value"] == 1
        assert flagged["status_detail"].endswith("giveaway")
    assert row(estimates, "drug05")["status"] == "ok"
    for side_table in ("secondary_estimates", "subgroup_estimates"):
        assert ("ok" in tables[side_table].filter(drug_name="drug04")["status"]) == (status == "ok")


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
        return values[is_early], each.baseline.last_seen(is_early).toarray(), values[~is_early]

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
