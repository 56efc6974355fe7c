"""Weighted Aalen-Johansen risks, which are Kaplan-Meier risks when nothing competes.

Each person's censored follow-up becomes a pseudo-value: the risk plus that person's influence on
it. Weighted means of pseudo-values are the risks themselves, and without censoring a pseudo-value
is the 0 or 1 observed, so every estimator for complete outcomes applies to them unchanged.
"""

from dataclasses import dataclass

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

    def take(self, rows: Array) -> "FollowUp":
        return FollowUp(self.day[rows], self.ending[rows])

    def between(self, first_day: int, last_day: int) -> "FollowUp":
        """Only what happens on these days counts. Whoever left before them is not at risk."""
        ending = np.where(self.day < first_day, CENSORED, self.ending)
        return FollowUp(self.day, ending).censored_at(np.asarray(last_day))

    def censored_at(self, day: Array) -> "FollowUp":
        return FollowUp(np.minimum(self.day, day), np.where(self.day > day, CENSORED, self.ending))


def pseudo_values(follow_up: FollowUp, weights: Array, strata: Array, days: Array) -> Array:
    """One row per person and one column per entry of `days`.

    Curves are fitted within strata, which is the same as weighting by the inverse of each
    stratum's own probability of remaining uncensored.
    """
    n_days = int(max(follow_up.day.max(), days.max())) + 1
    shape = (N_ENDINGS, int(strata.max()) + 1, n_days)
    cell = (follow_up.ending.astype(np.intp) * shape[1] + strata) * n_days + follow_up.day
    ended = np.bincount(cell, weights, minlength=int(np.prod(shape))).reshape(shape)

    at_risk = ended.sum(axis=0)[:, ::-1].cumsum(axis=1)[:, ::-1]
    per_person = _ratio(np.ones_like(at_risk), at_risk)
    event_hazard = ended[EVENT] * per_person
    any_hazard = event_hazard + ended[COMPETING] * per_person
    survival_before = np.ones_like(at_risk)
    survival_before[:, 1:] = np.cumprod(1 - any_hazard, axis=1)[:, :-1]
    risk = np.cumsum(survival_before * event_hazard, axis=1)

    # Scaled by the stratum's size: how an event, and how leaving the risk set, move the risk.
    event_gain = survival_before * per_person * at_risk[:, :1]
    exit_scale = _ratio(per_person * at_risk[:, :1], 1 - any_hazard)
    values = np.empty((len(days), len(cell)))
    for column, day in enumerate(days):
        counts = np.arange(n_days) <= day
        gain = event_gain * counts
        loss = (risk[:, [day]] - risk) * exit_scale * counts
        staying = risk[:, [day]] - np.cumsum(gain * event_hazard - loss * any_hazard, axis=1)
        values[column] = np.stack([staying, staying + gain - loss, staying - loss]).ravel()[cell]
    return values.T


def _ratio(numerator: Array, denominator: Array) -> Array:
    return np.divide(numerator, denominator, np.zeros_like(numerator), where=denominator > 1e-12)
