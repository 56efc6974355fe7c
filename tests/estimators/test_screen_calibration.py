"""Calibration across a screen, on made-up log ratios whose bias is known."""

import numpy as np
import pytest
from scipy import sparse, stats

from reindicate.estimators import EmpiricalNull, q_values
from reindicate.estimators.arrays import Clusters
from reindicate.estimators.bias_factors import bias_scores
from reindicate.estimators.discovery import selective_z
from reindicate.estimators.rates import log_risk_ratios
from reindicate.estimators.screen_bias import screen_bias
from reindicate.estimators.shrinkage import shrunk
from reindicate.estimators.weights import Weights

N_DRUGS, N_CONTROLS = 40, 30
CLASSMATES = np.arange(N_DRUGS)[:, None] // 4 == np.arange(N_DRUGS) // 4
EVERY_DRUG = np.ones(N_DRUGS, bool)


def screen(rng, control_slope, outcome_slope=1.0, effects_go_to_most_biased=False):
    trait = rng.normal(0, 0.12, N_DRUGS)
    noise = rng.uniform(0.7, 1.4, N_DRUGS)
    control_errors = np.outer(noise, rng.uniform(0.06, 0.2, N_CONTROLS))
    loadings = control_slope * rng.uniform(0.3, 1.5, N_CONTROLS)
    controls = rng.normal(np.outer(trait, loadings), control_errors)
    effects = np.zeros(N_DRUGS)
    order = np.argsort(trait) if effects_go_to_most_biased else rng.permutation(N_DRUGS)
    effects[order[:3]], effects[order[-3:]] = -0.35, 0.35
    errors = 0.04 * noise
    estimates = rng.normal(effects + outcome_slope * trait, errors)
    return controls, control_errors, estimates, errors, effects


def calibrated(controls, control_errors, estimates, errors):
    scores = bias_scores(controls, control_errors, EVERY_DRUG)
    bias = screen_bias(estimates, errors, scores, EVERY_DRUG, CLASSMATES)
    return estimates - bias.mean, np.sqrt(errors**2 + bias.variance)


@pytest.mark.parametrize(
    ("arguments", "least_power"),
    [((1,), 0.95), ((-1,), 0.95), ((1, 0), 0.95), ((0, 0), 0.95), ((-1, 1, True), 0.8), ((0,), 0)],
    ids=["alike", "opposite", "controls only", "no bias", "effects on bias", "no trace"],
)
def test_intervals_cover_whichever_way_the_controls_are_biased(arguments, least_power):
    rng = np.random.default_rng(0)
    covered, found = [], []
    for _ in range(10):
        *observed, effects = screen(rng, *arguments)
        values, errors = calibrated(*observed)
        covered += list(np.abs(values - effects) < 1.96 * errors)
        found += list((values / errors * np.sign(effects))[effects != 0] > 2.9)
    assert 0.92 <= np.mean(covered) <= 0.99
    assert np.mean(found) >= least_power


def test_a_drugs_own_class_has_no_say_in_its_bias():
    controls, control_errors, estimates, errors, _ = screen(np.random.default_rng(1), -1)
    before, _ = calibrated(controls, control_errors, estimates, errors)
    moved = estimates + 0.08 * CLASSMATES[0]
    after, _ = calibrated(controls, control_errors, moved, errors)
    assert after[:4] - before[:4] == pytest.approx([0.08] * 4, abs=0.002)
    assert np.mean(before[4:] - after[4:]) > 0.004


def test_noise_has_no_factor_and_a_drug_without_controls_keeps_the_prior():
    rng = np.random.default_rng(2)
    assert all(bias_scores(*screen(rng, 0)[:2], EVERY_DRUG).mean.size == 0 for _ in range(20))
    controls, errors = screen(rng, 1)[:2]
    controls[0] = np.nan
    scores = bias_scores(controls, errors, EVERY_DRUG)
    assert scores.mean[0] == 0
    assert scores.covariance[0, 0, 0] == pytest.approx(scores.mean[1:].var(), rel=0.3)


def rate_ratios(rng, is_user, rate, n_outcomes, weight):
    shape = (len(is_user), n_outcomes)
    end = rng.uniform(0.5, 1, len(is_user))
    event = rng.exponential(1 / rate[:, None], shape)
    time_lost = sparse.csr_array(np.maximum(end[:, None] - event, 0))
    weights = Weights(is_user, weight, np.ones(len(is_user)))
    return log_risk_ratios(
        (time_lost > 0).astype(float), end, time_lost, weights, Clusters(np.arange(len(is_user)))
    )


def test_rate_based_risk_ratios_and_errors_match_their_sampling_distribution():
    rng = np.random.default_rng(4)
    is_user = np.arange(3000) < 1000
    ratios = rate_ratios(rng, is_user, np.where(is_user, 0.3, 0.2), 400, rng.uniform(0.5, 2, 3000))
    truth = np.log(np.expm1(-0.3) / np.expm1(-0.2))
    assert ratios.log_ratio.mean() == pytest.approx(truth, abs=0.02)
    # The errors are those of a control that the drug does not affect.
    ratios = rate_ratios(rng, is_user, np.full(3000, 0.25), 800, rng.uniform(0.5, 2, 3000))
    assert ratios.standard_error.mean() == pytest.approx(ratios.log_ratio.std(), rel=0.07)


def test_rare_controls_of_a_randomised_trial_show_no_bias():
    """Choosing and weighting them by the events that users had would give a mean of 0.13."""
    rng = np.random.default_rng(5)
    ratios = rate_ratios(rng, np.arange(4000) < 500, np.full(4000, 0.016), 1500, np.ones(4000))
    is_used = ratios.expected_events >= 5
    assert 0.7 < is_used.mean() < 1
    null = EmpiricalNull.fit(ratios.log_ratio[is_used], ratios.standard_error[is_used])
    assert abs(null.mean) < 0.04


def test_shrinking_takes_the_exaggeration_out_of_the_top_of_a_ranking():
    rng = np.random.default_rng(6)
    raw, pulled = [], []
    for _ in range(60):
        effects = rng.normal(0, 0.15, 60) * (rng.random(60) < 0.2)
        estimates = rng.normal(effects, 0.1)
        top = np.argsort(estimates)[:3]
        raw.append((estimates - effects)[top])
        pulled.append((shrunk(estimates, np.full(60, 0.1)) - effects)[top])
    assert np.mean(raw) < -0.1 and abs(np.mean(pulled)) < 0.03


@pytest.mark.parametrize("seed", range(20))
def test_a_selective_interval_excludes_no_effect_exactly_for_discoveries(seed):
    rng = np.random.default_rng(seed)
    z = rng.normal(0, rng.uniform(1, 3), 30)
    is_discovery = q_values(2 * stats.norm.sf(np.abs(z)), np.sign(z)) < 0.05
    assert np.array_equal(np.abs(z) > selective_z(is_discovery, np.sign(z), 0.05), is_discovery)
