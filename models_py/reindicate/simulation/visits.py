"""The visits at which drugs are started, and the days on which those drugs stop acting."""

from dataclasses import dataclass, replace

import numpy as np

from reindicate.simulation.histories import MedicalHistories
from reindicate.simulation.timeline import NEVER, YEAR, Events

# The chance that a flare or an admission ends the drugs that are stopped when people get worse.
STOPS_WHEN_WORSE = 0.6


@dataclass(frozen=True)
class Schedule:
    """The days on which drugs start and stop acting, a row per person in time order."""

    day: np.ndarray
    drug: np.ndarray
    is_stop: np.ndarray


@dataclass(frozen=True)
class Visits:
    """Prescribing visits, a row per person and a column per visit in time order."""

    position: np.ndarray
    """Each visit's row of `preference`, padded with -1."""
    day: np.ndarray
    """Each visit's day, padded with NEVER."""
    preference: np.ndarray
    """Utility plus Gumbel noise, per visit and drug. Counterfactuals reuse the noise."""
    possible_stops: np.ndarray | None = None
    """Per visit, the day an ordinary drug would stop, and one that is stopped when worse."""
    is_stopped_when_worse: np.ndarray | None = None
    """Per drug. This and `possible_stops` are None if effects last."""

    def of_people(self, person: np.ndarray) -> "Visits":
        stops = None if self.possible_stops is None else self.possible_stops[person]
        return replace(
            self, position=self.position[person], day=self.day[person], possible_stops=stops
        )

    def never_stopping(self, visit: tuple[np.ndarray, np.ndarray]) -> "Visits":
        if self.possible_stops is None:
            return self
        stops = self.possible_stops.copy()
        stops[visit] = NEVER
        return replace(self, possible_stops=stops)

    def stops(self, drugs: np.ndarray) -> np.ndarray | None:
        """The day on which each visit's drug stops acting, or None if effects last."""
        if self.possible_stops is None or self.is_stopped_when_worse is None:
            return None
        # Two drugs started on one day stop together, since they may be one product.
        is_second = np.diff(self.day, prepend=-1) == 0
        deciding = np.where(is_second, np.roll(drugs, 1, axis=1), drugs)
        ordinary, when_worse = np.moveaxis(self.possible_stops, 2, 0)
        return np.where(self.is_stopped_when_worse[deciding], when_worse, ordinary)

    def schedule(self, drugs: np.ndarray) -> Schedule:
        stops = self.stops(drugs)
        if stops is None:
            return Schedule(self.day, drugs, np.zeros_like(drugs))
        days = np.hstack([self.day, stops])
        order = np.argsort(days, axis=1, kind="stable")
        is_stop, visit = np.divmod(order, drugs.shape[1])
        return Schedule(
            np.take_along_axis(days, order, 1), np.take_along_axis(drugs, visit, 1), is_stop
        )


def draw_stops(
    rng: np.random.Generator, histories: MedicalHistories, visits: Visits, when_worse: bool
) -> np.ndarray:
    """`Visits.possible_stops`. Half of a drug's users stop each year for no reason on record."""
    starts = histories.prescribing
    first_that_day = np.searchsorted(starts.keys, starts.keys)
    stop = starts.day + rng.geometric(1 - 0.5 ** (1 / YEAR), len(starts))[first_that_day]
    sooner = stop
    if when_worse:
        worse = Events.merge(histories.flares, histories.acute)
        worse = worse[rng.random(len(worse)) < STOPS_WHEN_WORSE]
        following = np.searchsorted(worse.keys, starts.keys, side="right")
        is_own = np.append(worse.person, -1)[following] == starts.person
        sooner = np.minimum(stop, np.where(is_own, np.append(worse.day, 0)[following], NEVER))
    stops = np.vstack([np.column_stack([stop, sooner]), [NEVER, NEVER]])
    return np.minimum(stops, NEVER)[visits.position]
