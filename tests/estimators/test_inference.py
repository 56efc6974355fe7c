"""Intervals, weights, balance and discovery rules, as properties."""

from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest
from scipy import sparse, special, stats
from sklearn.linear_model import LogisticRegression
from statsmodels.stats.proportion import confint_proportions_2indep

from reindicate.errors import ReindicateError
from reindicate.estimators import EmpiricalNull, Estimate, e_values, estimate_effect, q_values
from reindicate.estimators.balance import Moments, count_unbalanced, worst_imbalance
from reindicate.estimators.ridge import DesignMatrix, fit_ridge, logistic_loss
from reindicate.estimators.sensitivity import minimum_detectable_difference
from reindicate.estimators.weights import Weights, propensity_weights
from reindicate.propensity.baseline import Baseline, by_recency
from reindicate.protocols.trials.arm_flags import ArmFlags


def two_by_two(events_users, n_users, events_comparators, n_comparators):
    outcome = np.r_[
        np.arange(n_users) < events_users, np.arange(n_comparators) < events_comparators
    ]
    frame = pl.DataFrame({"y": outcome, "a": np.arange(len(outcome)) < n_users})
    return estimate_effect(frame, treatment="a", outcome="y", method="iptw").difference


@pytest.mark.parametrize("counts", [(0, 50, 9, 200), (0, 50, 0, 80), (40, 300, 90, 400)])
def test_unweighted_interval_is_newcombes_even_with_no_events(counts):
    difference = two_by_two(*counts)
    expected = confint_proportions_2indep(*counts, method="newcomb")
    assert (difference.ci_lower, difference.ci_upper) == pytest.approx(expected)
    assert difference.standard_error > 0


def test_p_value_is_below_five_percent_exactly_when_the_interval_excludes_zero():
    differences = [two_by_two(events, 200, 60, 600) for events in range(0, 40, 2)]
    excludes = [each.ci_lower > 0 or each.ci_upper < 0 for each in differences]
    assert [each.p_value < 0.05 for each in differences] == excludes
    assert 0 < sum(excludes) < len(excludes)


@pytest.mark.parametrize("estimand", ["att", "ate", "overlap"])
def test_sampling_comparators_leaves_the_target_population_alone(estimand):
    rng = np.random.default_rng(0)
    x = rng.normal(size=400_000)
    logit = 0.8 * x - 2.5
    is_user = rng.random(len(x)) < special.expit(logit)
    targets = []
    for rate in (1, 0.2):
        kept = is_user | (rng.random(len(x)) < rate)
        weights = propensity_weights(logit[kept] - np.log(rate), is_user[kept], estimand, 0.25)
        targets += [np.average(x[kept][rows], weights=weights.arm[rows]) for rows in weights.arms]
        targets.append(np.average(x[kept], weights=weights.target))
    assert np.ptp(targets) < 0.02


def test_ridge_fit_matches_scikit_learn_on_the_nested_flags_written_out():
    rng = np.random.default_rng(1)
    n, n_covariates, n_bins = 4000, 30, 3
    bins = rng.integers(0, 10, (n, n_covariates))
    one_hot = (bins[:, :, None] == np.arange(n_bins)).reshape(n, -1)
    nested = (bins[:, :, None] <= np.arange(n_bins)).reshape(n, -1)
    dense = rng.normal(size=(n, 2)).astype(np.float32)
    label = rng.random(n) < special.expit(dense[:, 0] + nested[:, :6].sum(axis=1) * 0.4 - 1.5)
    design = DesignMatrix(dense, sparse.csr_array(one_hot.astype(np.float32)), n_bins)
    fit = fit_ridge(design, logistic_loss(label), np.ones((n_covariates, n_bins)))
    written_out = np.hstack([dense, nested])
    oracle = LogisticRegression(C=1, tol=1e-9, max_iter=5000).fit(written_out, label)
    assert np.abs(fit.predict(design) - oracle.decision_function(written_out)).mean() < 0.02


def test_randomised_trials_pass_balance_and_one_strong_confounder_does_not():
    rng = np.random.default_rng(2)
    weights = Weights.equal(np.arange(2000) < 500)
    sizes, is_key = np.array([500, 1500]), np.arange(300) < 6
    smds = [Moments.of_columns(rng.random((2000, 300)), weights).smd for _ in range(40)]
    assert np.mean([count_unbalanced(smd) for smd in smds]) / 300 > 0.04
    assert sum(worst_imbalance(smd, is_key, sizes) is not None for smd in smds) <= 2
    for covariate, smd in ((100, 0.4), (2, -0.2)):
        confounded = np.where(np.arange(300) == covariate, smd, smds[0])
        assert worst_imbalance(confounded, is_key, sizes) == covariate
    assert worst_imbalance(np.where(is_key, 0, smds[0] * 1.5), is_key, sizes) is not None


def test_harms_cannot_loosen_the_bar_for_benefits():
    p = np.r_[0.02, np.full(19, 1e-9)]
    q = q_values(p, np.r_[-1, np.ones(18), 0])
    assert q[0] == pytest.approx(0.4)
    assert q[1:19] == pytest.approx(stats.false_discovery_control(np.r_[1, p[1:19], 1])[1:19])
    assert q[19] == 1


def test_q_values_are_benjamini_and_hochbergs():
    p = np.random.default_rng(0).beta(0.3, 1, 200).round(3)
    assert q_values(p, -np.ones(200)) == pytest.approx(stats.false_discovery_control(p))


def test_calibrated_intervals_cover_with_five_controls_where_a_plug_in_null_does_not():
    rng = np.random.default_rng(3)
    covered = []
    for _ in range(300):
        estimates = rng.normal(0.3, np.hypot(0.2, 0.05), 6)
        null = EmpiricalNull.fit(estimates[:5], np.full(5, 0.05))
        covered.append([null.calibrate(estimates[5], 0.05, each).p_value > 0.05 for each in (0, 1)])
    carried, plugged_in = np.mean(covered, axis=0)
    assert carried >= 0.93
    assert plugged_in < 0.88


def test_e_values_are_the_confounding_that_explains_the_ratio_away():
    point, limit = e_values(Estimate(0.5, 0.1, 0.4, 0.8, 0.01))
    assert [each**2 / (2 * each - 1) for each in (point, limit)] == pytest.approx([2, 1.25])
    assert e_values(Estimate(0.9, 0.1, 0.7, 1.1, 0.3))[1] == 1


def test_minimum_detectable_difference_has_eighty_percent_power():
    rng = np.random.default_rng(5)
    shift = minimum_detectable_difference(0.5, 4000, 4000)
    found = rng.binomial(4000, 0.5 + shift, 4000) - rng.binomial(4000, 0.5, 4000)
    assert np.mean(found > 1.96 * np.sqrt(2000)) == pytest.approx(0.8, abs=0.025)


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"a": [0, 1]}, "no column 'y'"),
        ({"a": [0, 1], "y": [1.0, float("nan")]}, "misses 1 values"),
        ({"a": ["no", "yes"], "y": [0, 1]}, r"must hold only the values \[0, 1\]"),
        ({"a": [1, 1], "y": [0, 1]}, "both arms"),
    ],
)
def test_a_bad_frame_is_refused_by_name(columns, message):
    with pytest.raises(ReindicateError, match=message):
        estimate_effect(pl.DataFrame(columns), treatment="a", outcome="y")


def sites(rng, treated_share_by_site, risk_by_site, n=3000):
    site = rng.integers(0, len(risk_by_site), n)
    treated = rng.random(n) < np.array(treated_share_by_site)[site]
    return pl.DataFrame(
        {"site": site, "a": treated, "y": rng.random(n) < np.array(risk_by_site)[site]}
    )


def test_a_level_that_only_users_have_is_refused_and_never_a_benefit():
    frame = sites(np.random.default_rng(6), [0.3, 0.3, 1], [0.3, 0.3, 0.02])
    question = {"treatment": "a", "outcome": "y", "covariates": ["site"]}
    for estimand in ("att", "ate"):
        with pytest.raises(ReindicateError, match=r"do not overlap.*site_2"):
            estimate_effect(frame, **question, estimand=estimand)
    assert estimate_effect(frame, **question, estimand="overlap").difference.p_value > 0.05
    # A level that only comparators have is no part of the users' population.
    mirrored = frame.with_columns(~pl.col("a"))
    assert estimate_effect(mirrored, **question).difference.p_value > 0.05


def test_a_few_users_in_a_level_of_their_own_are_given_no_made_up_risk():
    rng = np.random.default_rng(9)
    is_user = np.arange(4000) < 2000
    site = np.where(np.arange(4000) < 6, "z", rng.choice(["a", "b"], 4000))
    frame = pl.DataFrame({"site": site, "a": is_user, "y": rng.random(4000) < 0.02})
    question = {"treatment": "a", "outcome": "y", "categorical": ["site"]}
    effect = estimate_effect(frame, **question)
    assert effect.difference.value == pytest.approx(effect.crude_difference, abs=0.0003)
    assert "site_z" in effect.balance["covariate"]
    with pytest.raises(ReindicateError, match="estimand is 'ATT'; use one of att"):
        estimate_effect(frame, **question, estimand="ATT")


@pytest.mark.parametrize("declared", ["few values", "pandas", "argument"])
def test_codes_are_not_fitted_as_numbers(declared):
    n_pairs = 2 if declared == "few values" else 12
    frame = sites(np.random.default_rng(7), [0.7, 0.2] * n_pairs, [0.1, 0.4] * n_pairs)
    question = {"treatment": "a", "outcome": "y", "covariates": ["site"]}
    as_text = estimate_effect(frame.cast({"site": pl.String}), **question)
    if declared == "pandas":
        frame = frame.to_pandas().astype({"site": "category"})
    effect = estimate_effect(frame, **question, categorical=["site"] * (declared == "argument"))
    assert effect.difference.value == pytest.approx(as_text.difference.value, abs=1e-6)
    assert effect.crude_difference < -0.1 and effect.difference.p_value > 0.05


def test_a_code_that_everyone_has_is_balanced_in_a_million_rows():
    rng = np.random.default_rng(8)
    n = 1_000_000
    dense = rng.normal(size=(n, 1)).astype(np.float32)
    is_user = rng.random(n) < special.expit(dense[:, 0] - 2)
    flags = sparse.csr_array(np.ones((n, 1), np.float32))
    design = DesignMatrix(np.hstack([dense, dense]), flags, 1)
    fit = fit_ridge(design, logistic_loss(is_user), np.ones((1, 1)))
    assert fit.dense.sum() == pytest.approx(1, abs=0.02)
    weights = propensity_weights(fit.predict(design), is_user, "att")
    everyone = np.arange(n)
    baseline = Baseline(dense, ("Age",), by_recency(flags.astype(np.int16)))
    cohorts = SimpleNamespace(baseline=baseline, member_rows=everyone, member_is_user=is_user)
    arm_flags = ArmFlags(cohorts, SimpleNamespace(members=slice(0, n)), everyone)
    shares = arm_flags.totals(everyone, weights.shares.sum(axis=0))[:, :, -1]
    assert shares == pytest.approx(1, abs=1e-9)
    assert abs(Moments.of_flags(shares).smd[0]) < 1e-4
