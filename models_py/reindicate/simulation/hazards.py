"""The hazards of outcomes, negative controls and death, before any drug acts on them."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import brentq
from scipy.signal import lfilter

from reindicate.simulation.conditions import ACUTE, CHRONIC, COMPLAINTS, FLARES, OMINOUS_COMPLAINTS
from reindicate.simulation.histories import MedicalHistories, first_codings
from reindicate.simulation.settings import Settings
from reindicate.simulation.timeline import HORIZON, NEVER, YEAR, Events

STEP_DAYS = 14
N_STEPS = NEVER // STEP_DAYS + 2
# Outcomes share a few patterns of risk over time, which keeps fifty of them as cheap as three.
MAX_PATTERNS = 3
FIRST_OUTCOME_RISKS = (0.2, 0.12, 0.1, 0.08)
RARE_OUTCOME_RISK, RARE_CONTROL_RISKS = 0.02, (0.001, 0.03)
# The direction in which health seeking moves the negative controls, beside that of the outcomes.
CONTROL_DIRECTIONS = {"no": 0, "same": 1, "opposite": -1, "unrelated": 0}


@dataclass(frozen=True)
class Hazard:
    """A cumulative hazard per person, linear within each step."""

    cumulative: np.ndarray
    level: np.ndarray

    def until(self, person: np.ndarray, day: np.ndarray) -> np.ndarray:
        step, days_in = np.divmod(day, STEP_DAYS)
        before, after = self.cumulative[person, step], self.cumulative[person, step + 1]
        return self.level[person] * (before + (after - before) * days_in / STEP_DAYS)

    def reaches(self, total: np.ndarray) -> np.ndarray:
        """When each person's cumulative hazard reaches their total; else infinity."""
        time = np.full(len(total), np.inf)
        person = np.flatnonzero(total < self.level * self.cumulative[:, -1])
        target = total[person] / self.level[person]
        step, after_step = np.zeros(len(person), dtype=np.int64), np.full(len(person), N_STEPS)
        for _ in range(N_STEPS.bit_length()):
            middle = (step + after_step) // 2
            is_short = self.cumulative[person, middle] <= target
            step, after_step = np.where(is_short, [middle, after_step], [step, middle])
        before, after = self.cumulative[person, step], self.cumulative[person, after_step]
        time[person] = STEP_DAYS * (step + (target - before) / np.maximum(after - before, 1e-12))
        return time


@dataclass(frozen=True)
class Hazards:
    outcomes: list[Hazard]
    controls: list[Hazard]
    death: Hazard


@dataclass(frozen=True)
class TimeVaryingRisk:
    """Log hazard ratios of the diagnoses that raise a hazard from the day they are coded."""

    chronic: np.ndarray
    complaint: np.ndarray
    acute: np.ndarray
    flare: np.ndarray

    @classmethod
    def draw(cls, rng: np.random.Generator, strength: float) -> "TimeVaryingRisk":
        return cls(
            chronic=strength * rng.uniform(0, 0.3, len(CHRONIC)),
            complaint=strength * rng.uniform(0.4, 0.9, len(COMPLAINTS)) * OMINOUS_COMPLAINTS,
            acute=strength * rng.uniform(0.9, 1.4, len(ACUTE)),
            flare=strength * rng.uniform(0.7, 1.0, len(FLARES)),
        )

    def accumulate(self, histories: MedicalHistories) -> np.ndarray:
        size = len(histories.people)

        def jumps(events: Events, weights: np.ndarray) -> np.ndarray:
            cell = events.person * N_STEPS + events.day // STEP_DAYS + 1
            return np.bincount(cell, weights[events.kind], size * N_STEPS).reshape(size, N_STEPS)

        def fading(events: Events, weights: np.ndarray, days: float) -> np.ndarray:
            return lfilter([1], [1, -np.exp(-STEP_DAYS / days)], jumps(events, weights))

        lasting = jumps(first_codings(histories.chronic_coded), self.chronic)
        lasting += jumps(histories.flares, self.flare) - jumps(histories.remissions, self.flare)
        passing = fading(histories.acute, self.acute, 240)
        passing += fading(histories.complaints, self.complaint, 270)
        drift = np.linspace(0, 0.3, N_STEPS)
        rate = np.exp(np.cumsum(lasting, axis=1) + np.minimum(passing, 2.5) + drift)
        return _from_entry(rate, histories)


class Prognosis:
    def __init__(
        self, rng: np.random.Generator, settings: Settings, pilot: MedicalHistories
    ) -> None:
        n_outcomes, n_controls = settings.outcomes, settings.negative_controls
        self._patterns = [TimeVaryingRisk.draw(rng, 1) for _ in range(n_outcomes)[:MAX_PATTERNS]]
        self._control_pattern = TimeVaryingRisk.draw(rng, 0.25)
        # Age, sex, frailty, utilisation, and the hidden confounder. The last is drawn alike for
        # outcomes and controls, which is what calibration assumes.
        self._weights = np.vstack(
            [
                rng.normal(
                    [0.3, 0.15, 0.2, 0.3, 0.45], [0.05, 0.1, 0.05, 0.05, 0.08], (n_outcomes, 5)
                ),
                rng.normal([0, 0, 0.05, 0.5, 0.45], [0.15, 0.2, 0.1, 0.1, 0.08], (n_controls, 5)),
            ]
        ) * [1, 1, 1, 1, settings.hidden_confounder]
        risks = rng.uniform(0.03, 0.08, n_outcomes + n_controls)
        risks[: min(n_outcomes, 4)] = FIRST_OUTCOME_RISKS[:n_outcomes]
        if settings.rare_outcomes:
            risks[:n_outcomes] = RARE_OUTCOME_RISK
            low, high = np.log(RARE_CONTROL_RISKS)
            risks[n_outcomes:] = np.exp(rng.uniform(low, high, n_controls))
        self._bias_weights = _draw_bias_weights(rng.spawn(1)[0], settings)
        self._n_outcomes = n_outcomes
        self._scales = np.ones(len(risks))
        unscaled = self.hazards(rng, pilot)
        self._scales = np.array(
            [
                _scale_to_risk(hazard, pilot, risk)
                for hazard, risk in zip(unscaled.outcomes + unscaled.controls, risks, strict=True)
            ]
        )

    def hazards(self, rng: np.random.Generator, histories: MedicalHistories) -> Hazards:
        people = histories.people
        traits = [people.age, people.is_male, people.frailty, people.utilisation, people.hidden]
        log_levels = self._weights @ np.array(traits)
        log_levels += self._bias_weights @ np.array(
            [people.health_seeking, people.severity, people.glycaemia, people.atheroma]
        )
        levels = self._scales[:, None] * np.exp(log_levels + rng.normal(0, 0.3, log_levels.shape))
        curves = [pattern.accumulate(histories) for pattern in self._patterns]
        control_curves = self._control_pattern.accumulate(histories)
        # Mortality rests on what the first year records, so it is independent of the outcomes
        # given the baseline, also in formats where it passes for loss of enrolment.
        mortality = 0.016 / YEAR * np.exp(0.55 * people.age + 0.45 * people.frailty)
        return Hazards(
            outcomes=[
                Hazard(curves[outcome % len(curves)], level)
                for outcome, level in enumerate(levels[: self._n_outcomes])
            ],
            controls=[Hazard(control_curves, level) for level in levels[self._n_outcomes :]],
            death=Hazard(_from_entry(np.ones((len(people), N_STEPS)), histories), mortality),
        )


def cumulative_hazards(
    hazard: Hazard, person: np.ndarray, days: np.ndarray, multipliers: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The hazard added up to the start and to each of `days`: without drugs, and with them."""
    untreated = np.pad(hazard.until(person[:, None], days), ((0, 0), (1, 0)))
    treated = np.pad(np.cumsum(np.diff(untreated) * multipliers[:, :-1], axis=1), ((0, 0), (1, 0)))
    return untreated, treated


def treated_event_times(
    hazard: Hazard, days: np.ndarray, multipliers: np.ndarray, threshold: np.ndarray
) -> np.ndarray:
    """When the hazard, as drugs multiply it, has added up to each person's `threshold`."""
    person = np.arange(len(threshold))
    untreated, treated = cumulative_hazards(hazard, person, days, multipliers)
    last = (person, (treated <= threshold[:, None]).sum(axis=1) - 1)
    return hazard.reaches(untreated[last] + (threshold - treated[last]) / multipliers[last])


def _draw_bias_weights(rng: np.random.Generator, settings: Settings) -> np.ndarray:
    """Log hazard ratios of the hard scenarios' traits: a row per outcome, then per control."""
    outcomes = rng.normal([-0.5, 0.8], 0.08, (settings.outcomes, 2))
    outcomes *= [settings.healthy_users != "no", settings.recurring_code]
    controls = rng.normal(-0.45, 0.15, (settings.negative_controls, 1))
    clinical = rng.normal(0.5, 0.08, (settings.outcomes, 2)) * settings.clinical_record
    direction = CONTROL_DIRECTIONS[settings.healthy_users]
    return np.vstack([np.hstack([outcomes, clinical]), controls * [direction, 0, 0, 0]])


def _from_entry(rate: np.ndarray, histories: MedicalHistories) -> np.ndarray:
    rate *= np.arange(N_STEPS) * STEP_DAYS >= histories.people.entry[:, None]
    total = np.zeros((len(rate), N_STEPS + 1))
    np.cumsum(rate * STEP_DAYS, axis=1, out=total[:, 1:])
    return total


def _scale_to_risk(hazard: Hazard, pilot: MedicalHistories, risk: float) -> float:
    """The factor that gives this risk at the horizon to starters free of the outcome."""
    starts, people = pilot.prescribing, pilot.people
    starts = starts[
        (starts.day >= people.entry[starts.person] + YEAR)
        & (starts.day < people.exit[starts.person])
    ]
    before = hazard.until(starts.person, starts.day)
    after = hazard.until(starts.person, starts.day + HORIZON)

    def excess(log_scale: float) -> float:
        scale = np.exp(log_scale)
        return 1 - np.exp(-scale * after).sum() / np.exp(-scale * before).sum() - risk

    return np.exp(brentq(excess, -20, -6, xtol=1e-4))
