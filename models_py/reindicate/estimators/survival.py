"""Weighted Aalen-Johansen risks, which are Kaplan-Meier risks when nothing competes.

Each person's censored follow-up becomes a pseudo-value: the risk plus that person's influence on
it. Weighted means of pseudo-values are the risks themselves, and without censoring a pseudo-value
is the 0 or 1 observed, so every estimator for complete outcomes applies to them unchanged.
"""

from dataclasses import dataclass, replace

import numpy as np

from reindicate.estimators.arrays import Array

CENSORED, EVENT, COMPETING = 0, 1, 2
N_ENDINGS = 3


@dataclass(frozen=True)
class FollowUp:
    day: Array
    """Whole days (or ranks of times) until follow-up ended."""
    ending: Array
    """CENSORED, EVENT or COMPETING. On a shared day, events come before censoring."""
    censoring_weights: Array | None = None
    """Intervals by rows: what each row's weight is multiplied by in each interval."""
    interval_days: int = 0
    """The first interval is days 1 to this. The last one never ends."""

    def take(self, rows: Array) -> "FollowUp":
        weights = None if self.censoring_weights is None else self.censoring_weights[:, rows]
        return replace(
            self, day=self.day[rows], ending=self.ending[rows], censoring_weights=weights
        )

    def between(self, first_day: int, last_day: int) -> "FollowUp":
        """Only what happens on these days counts. Whoever left before them is not at risk."""
        ending = np.where(self.day < first_day, CENSORED, self.ending)
        return replace(self, ending=ending).censored_at(np.asarray(last_day))

    def censored_at(self, day: Array) -> "FollowUp":
        ending = np.where(self.day > day, CENSORED, self.ending)
        return replace(self, day=np.minimum(self.day, day), ending=ending)


class RiskSets:
    """The weight that is at risk, and that ends in each way, in each stratum on each day."""

    def __init__(self, follow_up: FollowUp, weights: Array, strata: Array, n_days: int) -> None:
        shape = (N_ENDINGS, int(strata.max()) + 1, n_days)
        self._cell = (follow_up.ending.astype(np.intp) * shape[1] + strata) * n_days + follow_up.day
        # A row whose weight changes is one that is at risk with its last weight throughout, and
        # with each earlier change of weight up to the day of that change.
        self._last_factor: Array = np.ones(1)
        self._changes: list[tuple[Array, Array, Array]] = []
        if (factors := follow_up.censoring_weights) is not None:
            self._last_factor = factors[0].astype(np.float64)
            for interval in range(1, len(factors)):
                day = interval * follow_up.interval_days
                rows = np.flatnonzero(follow_up.day > day)
                excess = self._last_factor[rows] - factors[interval, rows]
                self._changes.append((rows, strata[rows].astype(np.intp) * n_days + day, excess))
                self._last_factor[rows] = factors[interval, rows]

        self.ended = np.bincount(self._cell, weights * self._last_factor, np.prod(shape))
        self.ended = self.ended.reshape(shape)
        leaving = self.ended.sum(axis=0).ravel()
        for rows, cell, excess in self._changes:
            leaving += np.bincount(cell, weights[rows] * excess, len(leaving))
        self.at_risk = leaving.reshape(shape[1:])[:, ::-1].cumsum(axis=1)[:, ::-1]

    def residuals(self, jumps: Array, expected: Array) -> Array:
        """For each row, the jump that its ending makes, less what it was expected to make.

        `jumps` is endings by strata by days, and `expected` is strata by days.
        """
        cumulative = expected.cumsum(axis=1)
        residuals = (jumps - cumulative).ravel()[self._cell] * self._last_factor
        for rows, cell, excess in self._changes:
            residuals[rows] -= excess * cumulative.ravel()[cell]
        return residuals


def pseudo_values(follow_up: FollowUp, weights: Array, strata: Array, days: Array) -> Array:
    """One row per person and one column per entry of `days`.

    Curves are fitted within strata, which is the same as weighting by the inverse of each
    stratum's own probability of remaining uncensored.
    """
    n_days = int(max(follow_up.day.max(), days.max())) + 1
    sets = RiskSets(follow_up, weights, strata, n_days)
    per_person = _ratio(np.ones_like(sets.at_risk), sets.at_risk)
    event_hazard = sets.ended[EVENT] * per_person
    any_hazard = event_hazard + sets.ended[COMPETING] * per_person
    survival_before = np.ones_like(per_person)
    survival_before[:, 1:] = np.cumprod(1 - any_hazard, axis=1)[:, :-1]
    risk = np.cumsum(survival_before * event_hazard, axis=1)

    # Scaled by the stratum's size: how an event, and how leaving the risk set, move the risk.
    size = np.bincount(strata, weights)[:, None]
    event_gain = survival_before * per_person * size
    exit_scale = _ratio(per_person * size, 1 - any_hazard)
    values = np.empty((len(days), len(strata)))
    for column, day in enumerate(days):
        counts = np.arange(n_days) <= day
        gain = event_gain * counts
        loss = (risk[:, [day]] - risk) * exit_scale * counts
        jumps = np.stack([np.zeros_like(gain), gain - loss, -loss])
        influence = sets.residuals(jumps, gain * event_hazard - loss * any_hazard)
        values[column] = risk[:, day].take(strata) + influence
    return values.T


def _ratio(numerator: Array, denominator: Array) -> Array:
    return np.divide(numerator, denominator, np.zeros_like(numerator), where=denominator > 1e-12)
