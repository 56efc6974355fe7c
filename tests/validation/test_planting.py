import numpy as np
import pytest
from lifelines import KaplanMeierFitter

from reindicate.validation.planting import planted_events


def trial(rng, size, risk=0.2):
    """Two arms with the same risk by day 730, and much loss to follow-up."""
    onset = np.ceil(rng.exponential(-730 / np.log1p(-risk), size)).astype(int)
    last_day = np.minimum(np.ceil(rng.exponential(1_000, size)), 730).astype(int)
    return onset * (onset <= last_day), last_day, rng.random(size) < 0.25, rng.uniform(0.5, 2, size)


@pytest.mark.parametrize("ratio", [0.7, 1.5])
def test_the_users_risk_is_multiplied_at_every_day_and_nothing_else_changes(ratio):
    rng = np.random.default_rng(0)
    event_day, last_day, is_user, weights = trial(rng, 400_000)
    planted = planted_events(rng, event_day, last_day, is_user, weights, ratio)
    assert (planted == event_day)[~is_user].all()
    assert (planted <= last_day).all()
    curve = KaplanMeierFitter().fit(
        np.where(planted, planted, last_day)[is_user], planted[is_user] > 0
    )
    days = np.array([180, 365, 730])
    assert 1 - curve.predict(days).to_numpy() == pytest.approx(
        ratio * (1 - 0.8 ** (days / 730)), rel=0.035
    )


@pytest.mark.parametrize("ratio", [0.7, 1.5])
def test_planted_counts_vary_as_real_ones_would(ratio):
    rng = np.random.default_rng(0)
    counts = []
    for _ in range(400):
        event_day, last_day, _, weights = trial(rng, 4_000, risk=0.05)
        is_user = np.arange(4_000) < 400
        planted = planted_events(rng, event_day, last_day, is_user, weights, ratio)
        counts.append((planted[is_user] > 0).sum())
    assert np.var(counts) == pytest.approx(np.mean(counts), rel=0.2)


def test_a_risk_that_cannot_rise_so_far_is_not_planted():
    rng = np.random.default_rng(0)
    assert planted_events(rng, *trial(rng, 5_000, risk=0.8), 1.5) is None
