"""Risks and hazard ratios against R's survival package and lifelines."""

import shutil
import subprocess

import numpy as np
import polars as pl
import pytest
from lifelines import KaplanMeierFitter

from reindicate.estimators import estimate_effect
from reindicate.estimators.arrays import Clusters
from reindicate.estimators.censoring import censoring_strata, censoring_weights, rank_scores
from reindicate.estimators.cox import hazard_ratio
from reindicate.estimators.survival import FollowUp, pseudo_values
from reindicate.estimators.weights import Weights

HORIZON = 20
R_ORACLE = """
library(survival); d <- read.csv(commandArgs(TRUE)[1]); d$row <- seq_len(nrow(d))
d$ending[d$time > 20] <- 0; d$time <- pmin(d$time, 20)
cox <- coxph(Surv(time, ending == 1) ~ treated, d, weights = w, cluster = person, ties = "breslow")
cat(coef(cox), sqrt(vcov(cox)), "")
influence <- rep(0, nrow(d))
for (arm in c(1, 0)) {
  rows <- d[d$treated == arm, ]
  risk <- function(moved) tail(survfit(
    Surv(time, factor(ending, 0:2)) ~ 1, rows, weights = moved, se.fit = FALSE)$pstate[, 2], 1)
  base <- risk(rows$w); cat(base, "")
  for (i in seq_len(nrow(rows))) {
    w <- rows$w; w[i] <- w[i] * (1 + 1e-6)
    influence[rows$row[i]] <- (2 * arm - 1) * (risk(w) - base) * 1e6
  }
}
cat(sqrt(sum(rowsum(influence, d$person)^2)))
"""
R_ORACLE_OF_INTERVALS = """
library(survival); d <- read.csv(commandArgs(TRUE)[1])
cox <- coxph(Surv(start, stop, ending == 1) ~ treated, d,
  weights = w, cluster = person, ties = "breslow")
cat(coef(cox), sqrt(vcov(cox)), "")
risk <- function(moved) 1 - tail(
  survfit(Surv(start, stop, ending == 1) ~ 1, d, weights = moved)$surv, 1)
base <- risk(d$w)
influence <- sapply(unique(d$person),
  function(p) (risk(d$w * (1 + 1e-6 * (d$person == p))) - base) * 1e6)
cat(base, sqrt(sum(influence^2)))
"""


def cohort(n, seed, competing=True):
    """Two rows a person, who share a frailty; whole-day times, so ties are common."""
    rng = np.random.default_rng(seed)
    person = np.arange(n) // 2
    x = rng.normal(size=n)
    treated = rng.random(n) < 1 / (1 + np.exp(0.5 - 0.7 * x))
    shared = rng.exponential(size=n // 2)[person]
    times = np.ceil(
        [
            rng.exponential(50, n),
            shared * 35 * np.exp(0.4 * treated - 0.7 * x),
            rng.exponential(70 if competing else 1e9, n),
        ]
    )
    return pl.DataFrame(
        {"person": person, "x": x, "treated": treated.astype(int)}
        | {"time": times.min(axis=0), "ending": times.argmin(axis=0)}
    )


def estimate(frame, **options):
    return estimate_effect(
        frame,
        treatment="treated",
        outcome="ending",
        covariates=["x"],
        time="time",
        horizon=HORIZON,
        person="person",
        **options,
    )


@pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
@pytest.mark.parametrize("competing", [False, True])
def test_risks_hazard_ratio_and_their_variances_agree_with_r(tmp_path, competing):
    frame = cohort(200, 1, competing)
    effect = estimate(frame, estimand="ate", method="iptw", variance="known_weights")
    frame.with_columns(w=effect.weights).write_csv(tmp_path / "cohort.csv")
    (tmp_path / "oracle.R").write_text(R_ORACLE)
    printed = subprocess.check_output(["Rscript", "oracle.R", "cohort.csv"], cwd=tmp_path)
    assert [
        np.log(effect.hazard_ratio.value),
        effect.hazard_ratio.standard_error,
        effect.mean_users,
        effect.mean_comparators,
        effect.difference.standard_error,
    ] == pytest.approx([float(number) for number in printed.split()], rel=1e-4)


@pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
def test_weights_that_change_in_time_agree_with_r_on_split_follow_up(tmp_path):
    frame, rng = cohort(160, 3, competing=False), np.random.default_rng(3)
    weights, factors = rng.uniform(0.5, 2, 160), rng.uniform(0.3, 3, (4, 160))
    follow_up = FollowUp(
        frame["time"].to_numpy().astype(int), frame["ending"].to_numpy(), factors, 5
    )
    follow_up = follow_up.censored_at(HORIZON)
    pl.concat(
        frame.with_columns(
            start=5 * interval,
            stop=np.minimum(follow_up.day, 5 * interval + 5),
            ending=follow_up.ending * (follow_up.day <= 5 * interval + 5),
            w=weights * factors[interval],
        ).filter(follow_up.day > 5 * interval)
        for interval in range(4)
    ).write_csv(tmp_path / "cohort.csv")
    (tmp_path / "oracle.R").write_text(R_ORACLE_OF_INTERVALS)
    printed = subprocess.check_output(["Rscript", "oracle.R", "cohort.csv"], cwd=tmp_path)

    clusters = Clusters(frame["person"].to_numpy())
    ratio = hazard_ratio(
        follow_up, Weights(frame["treated"].to_numpy() == 1, weights, weights), clusters
    )
    values = pseudo_values(follow_up, weights, np.zeros(160, int), np.array([HORIZON]))[:, 0]
    risk = np.average(values, weights=weights)
    error = clusters.standard_error(weights * (values - risk) / weights.sum())
    assert [np.log(ratio.value), ratio.standard_error, risk, error] == pytest.approx(
        [float(number) for number in printed.split()], rel=1e-4
    )


def test_censoring_weights_undo_stopping_that_follows_a_turn_for_the_worse():
    rng, n, step = np.random.default_rng(4), 40_000, 10
    worsens = step * rng.geometric(0.08, n)

    def first_day(before, after):
        early = rng.exponential(1 / before, n)
        return np.ceil(np.where(early < worsens, early, worsens + rng.exponential(1 / after, n)))

    event, stop = first_day(0.001, 0.008), first_day(0.003, 0.02)
    observed = FollowUp(event.astype(int), np.ones(n, int)).censored_at(
        np.minimum(stop, 120).astype(int)
    )
    known = ((worsens <= start)[:, None] for start in range(0, 120, step))
    factors = censoring_weights(observed.day, (stop < event) & (stop < 120), step, known)
    plain, weighted = (
        pseudo_values(each, np.ones(n), np.zeros(n, int), np.array([120])).mean()
        for each in (observed, FollowUp(observed.day, observed.ending, factors, step))
    )
    truth = np.mean(event <= 120)
    assert truth - plain > 0.04 and weighted == pytest.approx(truth, abs=0.008)


def test_unweighted_curve_and_variance_are_kaplan_meier_and_greenwood():
    frame = cohort(500, 2, competing=False)
    day, ending = frame["time"].to_numpy().astype(int), frame["ending"].to_numpy()
    days = np.array([3, 10, HORIZON])
    values = pseudo_values(FollowUp(day, ending), np.ones(500), np.zeros(500, int), days)
    fitted = KaplanMeierFitter().fit(day, ending == 1)
    survival = fitted.predict(days).to_numpy()
    table = fitted.event_table
    greenwood = (table.observed / table.at_risk / (table.at_risk - table.observed)).cumsum()
    assert values.mean(axis=0) == pytest.approx(1 - survival)
    errors = Clusters(np.arange(500)).standard_error((values - values.mean(axis=0)) / 500)
    assert errors == pytest.approx(survival * np.sqrt(greenwood[days].to_numpy()))


def test_pseudo_values_are_the_outcomes_when_nobody_is_censored():
    rng = np.random.default_rng(3)
    day, ending = rng.integers(1, 30, 300), rng.integers(1, 3, 300)
    values = pseudo_values(
        FollowUp(day, ending), rng.random(300), rng.integers(0, 4, 300), np.array([HORIZON])
    )
    assert values[:, 0] == pytest.approx(1.0 * (ending == 1) * (day <= HORIZON), abs=1e-9)


def test_strata_remove_the_bias_of_losing_the_frail():
    rng = np.random.default_rng(4)
    frailty = rng.normal(size=200_000)
    event = np.ceil(rng.exponential(400 * np.exp(-frailty)))
    loss = np.minimum(np.ceil(rng.exponential(300 * np.exp(-frailty))), 100)
    follow_up = FollowUp(np.minimum(event, loss).astype(int), (event <= loss).astype(np.int8))
    ranks, nobody = rank_scores(frailty), np.zeros(len(frailty), bool)

    def bias(strata):
        values = pseudo_values(follow_up, np.ones(len(frailty)), strata, np.array([100]))
        return abs(values.mean() - (event <= 100).mean())

    assert bias(nobody.astype(int)) > 0.02
    assert bias(censoring_strata(nobody, follow_up, 100, ranks, ranks)) < 0.004


@pytest.mark.parametrize(
    ("estimand", "method"),
    [("att", "doubly_robust"), ("overlap", "doubly_robust"), ("ate", "iptw")],
)
def test_influence_errors_agree_with_a_bootstrap_over_people(estimand, method):
    frame = cohort(2000, 5)
    rng = np.random.default_rng(6)
    effect = estimate(frame, estimand=estimand, method=method)
    resampled = [
        estimate(
            frame[(2 * rng.integers(0, 1000, 1000)[:, None] + [0, 1]).ravel()],
            estimand=estimand,
            method=method,
        ).difference.value
        for _ in range(300)
    ]
    assert effect.difference.standard_error == pytest.approx(np.std(resampled), rel=0.1)
