"""Plant an effect in a real trial, by removing or adding events among its users."""

import numpy as np

from reindicate.estimators.arrays import Array
from reindicate.propensity.cohorts import NO_EVENT


def planted_events(
    rng: np.random.Generator,
    event_day: Array,
    last_day: Array,
    is_user: Array,
    weights: Array,
    risk_ratio: float,
) -> Array | None:
    """The members' event days, with the users' risk multiplied by `risk_ratio` at every day.

    Gives None if too few users are free of the outcome for their risk to rise so far.
    """
    chance = rng.random(len(event_day))
    if risk_ratio < 1:
        return np.where(is_user & (chance > risk_ratio), NO_EVENT, event_day)

    def share_by_day(day: Array, is_counted: Array, arm: Array) -> Array:
        rows = is_counted & arm
        return np.bincount(day[rows], weights[rows], last_day.max() + 1) / weights[arm].sum()

    # Comparators say how many events to add, and when. Going by the users' own events would
    # multiply their chance excess too, and the intervals would then seem too narrow.
    is_free = event_day == NO_EVENT
    wanted = (risk_ratio - 1) * share_by_day(event_day, ~is_free, ~is_user)
    available = share_by_day(last_day, is_free, is_user)[::-1].cumsum()[::-1]
    chance_by_day = np.divide(
        wanted, available, np.zeros(len(wanted)), where=available > 0
    ).cumsum()
    if chance_by_day[-1] > 1:
        return None
    day = np.searchsorted(chance_by_day, chance, side="right")
    return np.where(is_user & is_free & (day <= last_day), day, event_day)
