"""Doubly robust risks of many outcomes at once, as matrix products.

When a person leaves the data does not depend on which outcome is studied. One curve of censoring
therefore serves all outcomes: each event is weighted by the inverse of the chance of still being
followed on its day, and is set against the predicted risk for the time that was followed.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from reindicate.estimators.arrays import Array
from reindicate.estimators.survival import CENSORED, COMPETING, FollowUp, RiskSets
from reindicate.estimators.weights import Weights

# Outcomes are taken in blocks of about this many rows times outcomes, to bound memory.
CELLS_PER_BLOCK = 4_000_000


class ManyRisks(NamedTuple):
    """Each array is outcomes by arms, the users first."""

    risk: Array
    covariance: Array
    """Outcomes by arms by arms, clustered by person."""
    effective_size: Array
    n_rows: Array
    n_people: Array
    n_events: Array
    n_people_with_event: Array
    days_at_risk: Array


class _Censoring:
    """Inverse probabilities of remaining uncensored, within strata."""

    def __init__(self, follow_up: FollowUp, weights: Array, strata: Array, horizon: int) -> None:
        sets = RiskSets(follow_up, weights, strata, horizon + 1)
        hazard = sets.ended[CENSORED] / np.maximum(sets.at_risk - sets.ended[COMPETING], 1e-12)
        self.weight = np.ones_like(hazard)
        """Strata by days."""
        self.weight[:, 1:] /= np.maximum(np.cumprod(1 - hazard, axis=1)[:, :-1], 1e-6)
        followed = (self.weight.cumsum(axis=1) - 1) / horizon
        self.share_if_ended = followed + self.weight * np.linspace(1, 0, horizon + 1)
        """Strata by days: the weighted share of the horizon that an event or death accounts for."""
        cell = strata, follow_up.day
        self.share = np.where(
            follow_up.ending == CENSORED, followed[cell], self.share_if_ended[cell]
        )
        """Each row's share if it has no event. Its mean is 1."""


@dataclass(frozen=True)
class _Arm:
    n_people: int
    """In both arms, since `person` numbers them together."""
    rows: Array
    weight: Array
    target: Array
    day: Array
    strata: Array
    share: Array
    person: Array

    def by_person(self, factors: Array) -> sparse.csr_array:
        """The matrix that sums the arm's rows, times their `factors`, within each person."""
        cells = self.person, np.arange(len(self.rows))
        shape = self.n_people, len(self.rows)
        return sparse.csr_array((factors.astype(np.float32), cells), shape=shape)


def many_risks(
    event_day: Array,
    predicted: Array,
    follow_up: FollowUp,
    horizon: int,
    weights: Weights,
    strata: Array,
    person: Array,
) -> ManyRisks:
    """`event_day` is rows by outcomes: the day of the event, 0 for none, or below 0 if not at risk.

    `predicted` has the same shape, and holds predicted risks. `follow_up` takes no notice of any
    outcome, and an event after its end does not count. No stratum of censoring spans both arms.
    """
    censoring = _Censoring(follow_up, weights.arm, strata, horizon)
    people, person = np.unique(person, return_inverse=True)
    columns = weights.arm, weights.target, follow_up.day, strata, censoring.share, person
    arms = [_Arm(len(people), rows, *(each[rows] for each in columns)) for rows in weights.arms]
    width = max(1, CELLS_PER_BLOCK // len(person))
    with np.errstate(divide="ignore", invalid="ignore"):
        blocks = [
            _risks(
                [
                    _Block(arm, censoring, event_day[arm.rows, block], predicted[arm.rows, block])
                    for arm in arms
                ]
            )
            for block in (slice(at, at + width) for at in range(0, event_day.shape[1], width))
        ]
    return ManyRisks(*map(np.concatenate, zip(*blocks, strict=True)))


class _Block:
    """One arm's rows for some outcomes, with the line that fits their events to predicted risk."""

    def __init__(
        self, arm: _Arm, censoring: _Censoring, event_day: Array, predicted: Array
    ) -> None:
        self.arm = arm
        self.at_risk = (event_day >= 0).astype(np.float32)
        self.predicted = predicted * self.at_risk
        row, outcome = np.divmod(np.flatnonzero(event_day > 0), event_day.shape[1])
        is_seen = event_day[row, outcome] <= arm.day[row]
        self.row, self.outcome = row, outcome = row[is_seen], outcome[is_seen]
        self.day = event_day[row, outcome]
        # An event's weight, and the weight that it adds to its row's time by ending it.
        cell = arm.strata[row], self.day
        self.event_weight = arm.weight[row] * censoring.weight[cell]
        self.added_weight = arm.weight[row] * (censoring.share_if_ended[cell] - arm.share[row])

        self.row_weight = arm.weight * arm.share
        own = self.predicted[row, outcome]
        self.total, first, second = (
            _column_sums(self.row_weight, cells) + self.event_sums(self.added_weight * own**power)
            for power, cells in enumerate((self.at_risk, self.predicted, self.predicted**2))
        )
        centre, mean = first / self.total, self.event_sums(self.event_weight) / self.total
        spread = second - first * centre
        rise = self.event_sums(self.event_weight * own) - mean * first
        self.slope = np.where(spread > 1e-4 * second, rise / spread, 0)
        self.intercept = mean - self.slope * centre

    def event_sums(self, values: Array | None = None) -> Array:
        return np.bincount(self.outcome, values, self.at_risk.shape[1])

    def events_by_person(self, values: Array) -> Array:
        shape = self.arm.n_people, self.at_risk.shape[1]
        cells = self.arm.person[self.row], self.outcome
        return sparse.coo_array((values.astype(np.float32), cells), shape=shape).toarray()

    def line(self, intercept: Array, slope: Array) -> Array:
        """Its value in each row that is at risk, and 0 elsewhere."""
        values = self.predicted * slope.astype(np.float32)
        values += self.at_risk * intercept.astype(np.float32)
        return values

    def residuals_by_person(self) -> Array:
        fitted = self.line(self.intercept / self.total, self.slope / self.total)
        at_events = self.event_weight / self.total[self.outcome]
        at_events -= self.added_weight * fitted[self.row, self.outcome]
        return self.events_by_person(at_events) - self.arm.by_person(self.row_weight) @ fitted

    def counts(self) -> list[Array]:
        arm, ones = self.arm, np.ones(len(self.arm.rows))
        weight, squared = (_column_sums(arm.weight**power, self.at_risk) for power in (1, 2))
        return [
            np.nan_to_num(weight**2 / squared),
            _column_sums(ones, self.at_risk).astype(int),
            np.count_nonzero(arm.by_person(ones) @ self.at_risk, axis=0),
            self.event_sums(),
            np.count_nonzero(self.events_by_person(ones[self.row]), axis=0),
            _column_sums(arm.day, self.at_risk) - self.event_sums(arm.day[self.row] - self.day),
        ]


def _risks(blocks: list[_Block]) -> ManyRisks:
    """Each arm's risk is its own line at the mean predicted risk of the target population."""
    in_target = [block for block in blocks if block.arm.target.any()]
    size = np.sum([_column_sums(each.arm.target, each.at_risk) for each in in_target], axis=0)
    centre = sum(_column_sums(each.arm.target, each.predicted) for each in in_target) / size
    centre_by_person = sum(
        each.arm.by_person(each.arm.target) @ each.line(-centre / size, 1 / size)
        for each in in_target
    )
    by_person = [
        block.residuals_by_person() + block.slope.astype(np.float32) * centre_by_person
        for block in blocks
    ]
    products = [[np.einsum("pk,pk->k", one, other) for other in by_person] for one in by_person]
    return ManyRisks(
        np.column_stack([block.intercept + block.slope * centre for block in blocks]),
        np.array(products, np.float64).transpose(2, 0, 1),
        *np.stack([np.array(each.counts(), np.float64) for each in blocks], axis=-1),
    )


def _column_sums(weights: Array, cells: Array) -> Array:
    return (weights.astype(np.float32) @ cells).astype(np.float64)
