"""Many outcomes at once, against one at a time and against a known truth."""

import numpy as np
import pytest
from lifelines import AalenJohansenFitter

from reindicate.estimators import many_risks as module
from reindicate.estimators.arrays import Clusters
from reindicate.estimators.contrasts import Contrast
from reindicate.estimators.many_risks import many_risks
from reindicate.estimators.means import arm_means, regress_by_arm
from reindicate.estimators.survival import CENSORED, COMPETING, FollowUp
from reindicate.estimators.weights import Weights, propensity_weights

HORIZON = 200
RATES = np.array([0.03, 0.15, 0.6]) / HORIZON


def trial(seed, n_people=1500, is_censored=True):
    """Two rows a person, with one fate. The frail are likelier to be users, and to fall ill."""
    rng = np.random.default_rng(seed)
    person = np.repeat(np.arange(n_people), 2)
    frailty = rng.normal(0, 0.7, n_people)[person]
    is_user = rng.random(len(person)) < 1 / (1 + np.exp(1 - frailty))
    hazards = np.exp(frailty)[:, None] * RATES
    onset = np.ceil(rng.exponential(size=(n_people, len(RATES)))[person] / hazards)
    lost, died = (np.ceil(rng.exponential(mean, n_people))[person] for mean in (300, 1500))
    if not is_censored:
        lost = died = np.full(len(person), np.inf)
    day = np.minimum(np.minimum(lost, died), HORIZON).astype(int)
    event_day = np.where(onset <= HORIZON, onset, 0).astype(np.int16)
    event_day[rng.random(event_day.shape) < 0.2] = -1
    return {
        "event_day": event_day,
        "predicted": -np.expm1(-hazards * HORIZON).astype(np.float32),
        "follow_up": FollowUp(day, np.where(died == day, COMPETING, CENSORED)),
        "horizon": HORIZON,
        "weights": propensity_weights(frailty - 1, is_user, "att"),
        "strata": is_user.astype(int),
        "person": person,
    }


@pytest.mark.parametrize("estimand", ["att", "ate", "overlap"])
def test_without_censoring_it_is_the_estimator_of_one_outcome(estimand, monkeypatch):
    monkeypatch.setattr(module, "CELLS_PER_BLOCK", 6000)
    given = trial(0, is_censored=False)
    logit = np.random.default_rng(1).normal(-1, 0.5, len(given["person"]))
    given["weights"] = propensity_weights(logit, given["weights"].is_user, estimand)
    found = many_risks(**given)
    for outcome, days in enumerate(given["event_day"].T):
        kept = np.flatnonzero(days >= 0)
        weights, events = given["weights"].take(kept), (days[kept, None] > 0).astype(float)
        fitted = regress_by_arm(events, weights, given["predicted"][kept][:, [outcome]])
        alone = Contrast.of(arm_means(events, weights, fitted), Clusters(given["person"][kept]))
        assert found.risk[outcome] == pytest.approx(alone.means, rel=1e-4)
        error = np.sqrt([1, -1] @ found.covariance[outcome] @ [1, -1])
        assert error == pytest.approx(alone.mean_difference().standard_error, rel=1e-3)


@pytest.mark.filterwarnings("ignore:Tied event times")
def test_censored_risks_are_those_of_aalen_johansen_and_counts_are_plain_counts():
    given = trial(2, n_people=6000)
    is_user, follow_up = given["weights"].is_user, given["follow_up"]
    given |= {"weights": Weights.equal(is_user), "predicted": np.full_like(given["predicted"], 0.1)}
    found = many_risks(**given)
    for outcome, days in enumerate(given["event_day"].T):
        is_event = (days > 0) & (days <= follow_up.day)
        time = np.where(is_event, days, follow_up.day)
        for arm, is_in_arm in enumerate((is_user, ~is_user)):
            kept, cell = is_in_arm & (days >= 0), (outcome, arm)
            # On a shared day, events come before censoring.
            ending = np.where(is_event, 1, follow_up.ending)[kept]
            curve = AalenJohansenFitter(calculate_variance=False, seed=0)
            curve.fit(time[kept] + 0.5 * (ending == CENSORED), ending, 1)
            error = np.sqrt(found.covariance[outcome, arm, arm])
            expected = curve.cumulative_density_.iloc[-1, 0]
            assert found.risk[cell] == pytest.approx(expected, abs=error / 5)
            assert found.n_rows[cell] == kept.sum()
            assert found.n_people[cell] == len(set(given["person"][kept]))
            assert found.n_events[cell] == (kept & is_event).sum()
            assert found.n_people_with_event[cell] == len(set(given["person"][kept & is_event]))
            assert found.days_at_risk[cell] == time[kept].sum()


def z_scores(change):
    """Of 150 trials of a drug that does nothing."""
    found = (many_risks(**(given := trial(seed)) | change(given)) for seed in range(150))
    return [each.risk @ [1, -1] / np.sqrt(each.covariance @ [1, -1] @ [1, -1]) for each in found]


def test_the_predictions_alone_undo_confounding():
    def unweighted(given):
        is_user = given["weights"].is_user
        return {"weights": Weights(is_user, np.ones(len(is_user)), is_user.astype(float))}

    assert np.abs(np.mean(z_scores(unweighted), axis=0)).max() < 0.25


def test_so_do_the_weights_alone_with_errors_that_are_honest():
    z = z_scores(lambda given: {"predicted": np.full_like(given["predicted"], 0.1)})
    assert np.abs(np.mean(z, axis=0)).max() < 0.25
    assert np.std(z, axis=0) == pytest.approx(1, abs=0.15)
