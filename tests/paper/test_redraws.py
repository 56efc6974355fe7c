from collections import Counter
from dataclasses import replace

import numpy as np
import polars as pl
import polars.selectors as cs
import pytest
from scipy import stats
from sklearn.linear_model import LogisticRegression

from reindicate.propensity import fit_models
from reindicate.protocols import estimate_study
from reindicate.protocols.liu2021 import screening
from reindicate.protocols.liu2021.redraws import draw_comparators, redrawn
from reindicate.protocols.trials.weighting import TrialContext
from reindicate.warehouse.results import open_results
from tests.paper.conftest import changed


@pytest.fixture(scope="module")
def scores(cohorts, study):
    return fit_models(cohorts, study)


@pytest.fixture(scope="module")
def tables(cohorts, scores, study):
    return estimate_study(cohorts, scores, study)


def test_a_draw_takes_whole_drugs_and_each_person_once():
    drug, person = np.repeat(np.arange(10), 10), np.arange(100)
    person[10:20] = person[:10]
    firsts = Counter()
    for seed in range(300):
        drawn = draw_comparators(drug, person, 25, np.random.default_rng(seed))
        assert len(set(person[drawn])) == 25
        assert sorted(Counter(drug[drawn]).values()) == [5, 10, 10]
        firsts[drug[drawn[0]]] += 1
    assert stats.chisquare([firsts[each] for each in range(10)]).pvalue > 0.01
    assert len(draw_comparators(drug, person, 500, np.random.default_rng(0))) == 90


def test_a_redraw_matches_scikit_learn_and_the_papers_formulas(cohorts, scores, study, tables):
    setting = TrialContext(cohorts, study, "logistic", scores.models["logistic"])
    drawn, trial = redrawn(setting, cohorts.trials[0], 2)
    rows, is_user = drawn.cohorts.member_rows, drawn.cohorts.member_is_user
    flags = cohorts.baseline.last_seen(rows).toarray() > 0
    flags = flags[:, flags.any(axis=0)]
    features = np.column_stack([cohorts.baseline.standardised(rows)[:, :2], flags])
    model = LogisticRegression(max_iter=1000, tol=1e-8).fit(features, is_user)
    propensity = model.predict_proba(features)[:, 1]
    weights = np.where(is_user, 0.25 / propensity, 0.75 / (1 - propensity))
    had_event = cohorts.event_day[rows, 0] > 0

    def mean(values, arm):
        return np.average(values[arm], axis=0, weights=weights[arm])

    arms = is_user, ~is_user
    variance = sum(mean(features**2, arm) - mean(features, arm) ** 2 for arm in arms) / 2
    smd = abs(mean(features, is_user) - mean(features, ~is_user)) / np.sqrt(variance)
    row = tables["redraw_estimates"].row(
        by_predicate=(pl.col("drug_id") == trial.exposure.drug_id) & (pl.col("redraw") == 2),
        named=True,
    )
    assert row["n_comparators"] == 3 * row["n_users"] == 3 * is_user.sum()
    assert row["crude_risk_difference"] == pytest.approx(
        had_event[is_user].mean() - had_event[~is_user].mean()
    )
    assert row["risk_difference"] == pytest.approx(
        mean(had_event, is_user) - mean(had_event, ~is_user), abs=0.002
    )
    assert row["n_covariates"] == len(smd)
    assert (smd > 0.103).sum() <= row["n_unbalanced_after"] <= (smd > 0.097).sum()


def test_intervals_and_candidates_come_from_the_spread_of_the_redraws(tables):
    estimates = tables["effect_estimates"]
    assert len(estimates) >= 8
    assert estimates["protocol", "estimand"].unique().rows() == [("liu2021", "ate")]
    adjusted = stats.false_discovery_control(estimates["p_value"].fill_null(1))
    for row, q_value in zip(estimates.iter_rows(named=True), adjusted, strict=True):
        redraws = tables["redraw_estimates"].filter(drug_id=row["drug_id"])
        differences = redraws["risk_difference"].to_numpy()
        centre, spread = differences.mean(), differences.std(ddof=1)
        assert len(set(differences)) == 8
        assert row["risk_difference"] == pytest.approx(centre)
        if row["status"] == "too_few_comparators":
            continue
        assert row["ci_lower"] == pytest.approx(centre - 1.96 * spread)
        assert row["p_value"] == pytest.approx(2 * stats.norm.sf(abs(centre) / spread))
        assert row["q_value"] == pytest.approx(q_value)
        is_balanced = (redraws["n_unbalanced_after"] / redraws["n_covariates"]).mean() < 0.02
        assert row["status"] == ("ok" if is_balanced else "unbalanced")
        is_benefit = is_balanced and centre < 0 and q_value < 0.15
        assert (row["direction"] == "benefit") == is_benefit


@pytest.mark.parametrize(
    ("n_comparators", "status"), [(0, "no_comparators"), (150, "too_few_comparators")]
)
def test_a_pool_that_cannot_be_redrawn_gives_no_interval(
    cohorts, scores, study, n_comparators, status
):
    trial = cohorts.trials[0]
    is_user = cohorts.member_is_user[trial.members]
    kept = is_user | (np.cumsum(~is_user) <= n_comparators)
    small = replace(
        cohorts.with_members(trial.members.start + np.flatnonzero(kept)),
        trials=[replace(trial, members=slice(0, kept.sum()))],
    )
    estimates = estimate_study(small, scores, study)["effect_estimates"]
    assert estimates["status", "ci_lower", "direction"].rows() == [(status, None, None)]


def test_one_failed_redraw_stops_only_its_trial(cohorts, scores, study, monkeypatch):
    def failing(setting, trial, redraw):
        if (trial.trial_id, redraw) == (1, 2):
            raise FloatingPointError
        return redrawn(setting, trial, redraw)

    monkeypatch.setattr(screening, "redrawn", failing)
    estimates = estimate_study(cohorts, scores, changed(study, design={"redraws": 2}))
    failed = estimates["effect_estimates"].filter(status="failed")
    assert failed["drug_id"].to_list() == [cohorts.trials[1].exposure.drug_id]
    assert len(estimates["effect_estimates"]) == len(cohorts.trials)


def test_the_papers_evidence_is_published(reproduction, tables):
    with open_results(reproduction) as results:
        published = {
            name: results.sql(f"from latest_{name} order by all").pl()
            for name in (
                "effect_summary",
                "redraw_estimates",
                "best_balanced_covariates",
                "cohort_characteristics",
                "roc_curves",
                "propensity_distribution",
            )
        }
    assert all(len(table) for table in published.values())
    means = tables["redraw_estimates"].group_by("drug_id").agg(cs.numeric().mean()).sort("drug_id")
    for column in ("risk_difference", "n_unbalanced_after", "n_comparators"):
        rounding = {"abs": 2.5} if column == "n_comparators" else {"rel": 0.005}
        expected = pytest.approx(means[column].to_list(), **rounding)
        assert published["effect_summary"][column].to_list() == expected
    for best in published["best_balanced_covariates"].partition_by("drug_id"):
        assert len(best) <= 20
        assert (best["smd_before"].abs() - best["smd_after"].abs()).is_sorted(descending=True)
    counts = published["cohort_characteristics"]["n_people"]
    assert counts.min() >= 11
    assert counts.has_nulls()
