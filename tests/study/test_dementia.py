"""A study that nothing was built around, against a plain count of the same simulated people."""

import re
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from reindicate.propensity import fit_models
from reindicate.protocols import estimate_study
from reindicate.protocols.trials.feasibility import feasibility
from reindicate.report.terminal.cohorts import feasibility_table, matches_table
from tests.paper.conftest import changed
from tests.results.made_up import query
from tests.study.dementia_claims import DRUGS, cumulative_incidence, plain_arms

PROMISED_COLUMNS = """
    run_id protocol level drug_id drug_name outcome comparator propensity_model estimand is_primary
    status n_users n_comparators events_users events_comparators risk_users risk_comparators
    crude_risk_difference risk_difference standard_error ci_lower ci_upper p_value q_value
    hazard_ratio hr_ci_lower hr_ci_upper n_covariates n_unbalanced_before n_unbalanced_after
    is_candidate"""
EXCLUSIONS = ["n_users_not_new", "n_users_prior_outcome", "n_comparators_prior_outcome"]


@pytest.fixture(scope="module")
def estimates(screened):
    return query(screened[0], "from latest_effect_estimates natural join latest_trial_exclusions")


@pytest.mark.parametrize("strategy", ["same_class", "pooled"])
@pytest.mark.parametrize("drug", DRUGS)
def test_counts_and_crude_risks_are_those_of_a_plain_count(
    screened, estimates, people, drug, strategy
):
    is_pooled = strategy == "pooled"
    others = [d for d in DRUGS if d != drug and (is_pooled or DRUGS[d][:3] == DRUGS[drug][:3])]
    if is_pooled:
        set_aside = query(screened[0], "select drug_name from latest_comparator_audit")
        assert set_aside["drug_name"].to_list() == ["losartan"]
        others = [each for each in others if each != "losartan"]
    users, comparators, left_out = plain_arms(people, drug, others, is_new_to_all=not is_pooled)
    [row] = estimates.filter(drug_name=drug, comparator=strategy).to_dicts()
    for name, arm in [("users", users), ("comparators", comparators)]:
        assert row[f"n_{name}"] == len(arm)
        assert row[f"events_{name}"] == sum(end == 1 for _, end in arm)
    assert [row[name] for name in EXCLUSIONS] == [left_out[name] for name in EXCLUSIONS]
    crude = cumulative_incidence(users) - cumulative_incidence(comparators)
    assert row["crude_risk_difference"] == (pytest.approx(crude) if others else None)
    assert row["is_primary"] == (not is_pooled)


def test_the_helpful_drug_is_the_one_candidate(estimates):
    [row] = estimates.filter("is_candidate").to_dicts()
    assert row["drug_name"] == "losartan"
    assert row["hr_ci_lower"] < 0.5 < row["hr_ci_upper"]


def test_the_promised_tables_and_columns_are_there(screened, estimates):
    assert set(PROMISED_COLUMNS.split()) <= set(estimates.columns)
    tables = set(query(screened[0], "show tables")["name"])
    assert {"effect_estimates", "runs", "covariate_balance", "attrition", "data_quality"} <= tables


def test_controls_that_match_nobody_share_a_warning(screened):
    [warning] = re.findall("Warning: negative control.*", screened[1])
    assert warning.endswith("'lipoma', 'viral warts': each matches nobody")


def test_named_comparators_without_their_strategy_are_called_out(screened):
    assert "Warning: comparator.drugs is not used" in screened[1]


def test_a_setting_with_a_problem_is_not_shown_as_a_hidden_count():
    matches = {"role": ["disease", "candidates.only"], "name": ["a", "b"], "n_people": [20, None]}
    assert matches_table(pl.DataFrame(matches)).rows() == [("disease", "a", "20")]


def test_an_empty_arm_is_explained(screened, cohorts, study):
    assert "in 1, no other drug fits this comparator strategy" in screened[1]
    logistic = changed(study, analysis={"propensity": ["logistic"]})
    all_prior = replace(cohorts, event_day=np.full_like(cohorts.event_day, -1))
    found = estimate_study(all_prior, fit_models(cohorts, logistic), logistic)
    details = found["effect_estimates"].filter(comparator="pooled")["status_detail"]
    assert set(details) == {"all of an arm had the outcome before they started"}


def test_a_dry_run_allows_for_censoring(cohorts, study):
    """Its detectable difference is 2.8 times the spread of the crude one over shuffled arms."""
    rng = np.random.default_rng(0)
    lost_on = rng.exponential(900, len(cohorts.person)).astype(int) + 1
    is_lost = lost_on < cohorts.follow_up_days
    censored = replace(
        cohorts,
        follow_up_days=np.minimum(cohorts.follow_up_days, lost_on),
        follow_up_end=np.where(is_lost, 2, cohorts.follow_up_end),
        event_day=np.where(cohorts.event_day > lost_on[:, None], 0, cohorts.event_day),
        trials=[next(each for each in cohorts.trials if each.comparator == "pooled")],
    )
    [row] = feasibility(censored, study).to_dicts()
    rows = cohorts.member_rows[censored.trials[0].members]
    rows = rows[censored.event_day[rows, 0] >= 0]
    follow_up = censored.follow_up(rows, censored.event_day[rows, 0])
    members = list(zip(follow_up.day.tolist(), follow_up.ending.tolist(), strict=True))
    differences = []
    for _ in range(200):
        rng.shuffle(members)
        users, comparators = members[: row["n_users"]], members[row["n_users"] :]
        differences.append(cumulative_incidence(users) - cumulative_incidence(comparators))
    expected = 2.8 * np.std(differences)
    assert row["minimum_detectable_risk_difference"] == pytest.approx(expected, rel=0.15)
    assert row["n_censored"] == sum(day < 1826 and not end for day, end in members)


def test_a_dry_run_promises_no_power_at_a_horizon_that_nobody_reaches(cohorts, study):
    too_long = changed(study, design={"follow_up_days": 4000})
    shown = feasibility_table(feasibility(cohorts, too_long))
    assert set(shown["Detectable difference"]) == {"follow-up too short"}
