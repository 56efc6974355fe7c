"""The risks of people who start a drug, integrated from their true hazards.

Nobody is lost to follow-up. Death competes where the format records it, and is otherwise removed,
as treating it as censoring does. An outcome counts on the day that it is coded.
"""

import numpy as np
from scipy.special import exprel

from reindicate.simulation.biases import MEAN_CODING_DELAY
from reindicate.simulation.effects import DEATH
from reindicate.simulation.hazards import Hazard, cumulative_hazards
from reindicate.simulation.visits import Schedule
from reindicate.simulation.world import EventTimes, Lives, World

# An even number, so that the second half of follow-up begins with a step.
STEPS = 12
TINY = 1e-300


class Starters:
    """Some people of a chunk, each from an index day. Results have a row for each outcome."""

    def __init__(
        self, world: World, lives: Lives, times: EventTimes, person: np.ndarray, day: np.ndarray
    ) -> None:
        self._world, self._hazards, self._person, self._day = world, lives.hazards, person, day
        self.is_at_risk = times.outcomes[:, person] > day
        self._is_free = times.onsets[:, person] > day

    def risks(self, schedule: Schedule, horizon: int) -> np.ndarray:
        """The risk within the horizon, given when each person's drugs act."""
        return self._follow(schedule, self._edges(horizon))[0].sum(axis=2)

    def late_window(
        self, schedule: Schedule, horizon: int, last_day: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Expected events and days at risk in the second half of follow-up, until `last_day`."""
        events, days = self._follow(schedule, np.minimum(self._edges(horizon), last_day[:, None]))
        return events[..., STEPS // 2 :].sum(axis=2), days[..., STEPS // 2 :].sum(axis=2)

    def _edges(self, horizon: int) -> np.ndarray:
        return self._day[:, None] + np.linspace(0, horizon, STEPS + 1).astype(np.int64)

    def _follow(self, schedule: Schedule, edges: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each step's chance that the outcome is coded, and its expected days at risk."""
        world = self._world
        row = np.arange(len(edges))[:, None]
        latest = (row, (schedule.day[:, None, :] <= edges[:, :, None]).sum(axis=2))

        def increments(hazard: Hazard, outcome: int) -> np.ndarray:
            total = hazard.until(self._person[:, None], edges)
            if world.effects.can_change(outcome):
                ratios = world.effects.multipliers(schedule, outcome)
                untreated, treated = cumulative_hazards(hazard, self._person, schedule.day, ratios)
                total = treated[latest] + (total - untreated[latest]) * ratios[latest]
            return np.diff(total)

        falling_ill = np.array([increments(h, at) for at, h in enumerate(self._hazards.outcomes)])
        dying = increments(self._hazards.death, DEATH) * world.settings.records_death
        either = falling_ill + dying
        stays_free = self._is_free[..., None] * np.exp(either - np.cumsum(either, axis=2))
        # The share of a step that is spent free of the outcome, by those who begin it so.
        at_risk = stays_free * exprel(-either)
        events = at_risk * falling_ill
        if world.settings.late_coding:
            coding = np.diff(edges) / MEAN_CODING_DELAY
            events, uncoded = _code_late(events, ~self._is_free, coding, dying)
            at_risk += uncoded
        return events, at_risk * np.diff(edges)


def _code_late(
    onsets: np.ndarray, is_ill_at_start: np.ndarray, coding: np.ndarray, dying: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each step's chance of the first code, and its mean chance of being ill but not yet coded."""
    leaving = coding + dying
    waiting = is_ill_at_start.astype(float)
    uncoded = np.empty_like(onsets)
    for step in range(STEPS):
        new, rate = onsets[..., step], leaving[:, step]
        still_waiting = waiting * np.exp(-rate) + new * exprel(-rate)
        uncoded[..., step] = (waiting + new - still_waiting) / np.maximum(rate, TINY) * (rate > 0)
        waiting = still_waiting
    return uncoded * coding, uncoded
