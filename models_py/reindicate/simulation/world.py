"""One simulated world, and its people a chunk at a time."""

from dataclasses import dataclass, replace

import numpy as np

from reindicate.simulation.biases import MEAN_CODING_DELAY, draw_biases
from reindicate.simulation.conditions import Codebook
from reindicate.simulation.effects import DEATH, plant_effects
from reindicate.simulation.formulary import Formulary
from reindicate.simulation.hazards import Hazard, Hazards, Prognosis, treated_event_times
from reindicate.simulation.histories import MedicalHistories, draw_histories
from reindicate.simulation.prescribing import Prescriber
from reindicate.simulation.settings import Settings
from reindicate.simulation.visits import Visits, draw_stops

CHUNK_PEOPLE = 10_000
PILOT_PEOPLE = 4_000
FIRST_PERSON_ID = 1

_PILOT, _PRESCRIBER, _PROGNOSIS, _EFFECTS, _LIVES, _EVENTS, _CLAIMS, _BIASES = range(8)


@dataclass(frozen=True)
class Lives:
    """Everything about a chunk of people, including what their claims never show."""

    chunk: int
    histories: MedicalHistories
    visits: Visits
    drugs: np.ndarray
    hazards: Hazards

    @property
    def person_ids(self) -> np.ndarray:
        return FIRST_PERSON_ID + self.chunk * CHUNK_PEOPLE + np.arange(len(self.drugs))


@dataclass(frozen=True)
class EventTimes:
    """Times in days, with fractions; an event at 10.2 is recorded on day 11."""

    onsets: np.ndarray
    outcomes: np.ndarray
    """When each outcome is first coded, which is at its onset unless coding is late."""
    controls: np.ndarray
    death: np.ndarray


class World:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.formulary = Formulary(settings.drugs)
        self.codebook = Codebook(settings.outcomes, settings.negative_controls, settings.rare_codes)
        self.biases = draw_biases(self._rng(_BIASES), settings, self.formulary)
        self.effects = plant_effects(self._rng(_EFFECTS), settings, self.formulary, self.biases)
        pilot = draw_histories(self._rng(_PILOT), PILOT_PEOPLE, settings)
        self.prescriber = Prescriber(
            self._rng(_PRESCRIBER), self.formulary, pilot, settings, self.biases
        )
        self.prognosis = Prognosis(self._rng(_PROGNOSIS), settings, pilot)

    @property
    def n_chunks(self) -> int:
        return -(-self.settings.people // CHUNK_PEOPLE)

    def lives(self, chunk: int) -> Lives:
        rng = self._rng(_LIVES, chunk)
        earlier = chunk * CHUNK_PEOPLE
        histories = draw_histories(
            rng,
            size=min(CHUNK_PEOPLE, self.settings.people - earlier),
            settings=self.settings,
            frequent_visitors=max(self.settings.frequent_visitors - earlier, 0),
        )
        visits = self.prescriber.draw_visits(rng, histories)
        if self.settings.effects_end:
            visits = replace(
                visits,
                possible_stops=draw_stops(rng, histories, visits, self.settings.stops_when_worse),
                is_stopped_when_worse=self.biases.is_stopped_when_worse,
            )
        hazards = self.prognosis.hazards(rng, histories)
        lives = Lives(chunk, histories, visits, self.prescriber.choose(visits), hazards)
        return self.with_symptoms(lives) if self.settings.late_coding else lives

    def with_symptoms(self, lives: Lives) -> Lives:
        """Prescribe again, with the symptoms of outcomes that have begun but are not yet coded.

        Drugs change the onsets, and onsets change later drugs. Each pass settles a longer part of
        every life, so the passes end.
        """
        starts, unswayed = lives.histories.prescribing, lives.visits
        while True:
            times = self.event_times(lives)
            has_symptoms = (times.onsets[:, starts.person] <= starts.day) & (
                starts.day < times.outcomes[:, starts.person]
            )
            sway = (has_symptoms.T @ self.biases.symptoms).astype(np.float32)
            visits = replace(unswayed, preference=unswayed.preference + sway)
            earlier, lives = (
                lives,
                replace(lives, visits=visits, drugs=self.prescriber.choose(visits)),
            )
            if np.array_equal(lives.drugs, earlier.drugs):
                return lives

    def event_times(self, lives: Lives) -> EventTimes:
        """The random draws are the same whichever drugs `lives` holds."""
        rng = self._rng(_EVENTS, lives.chunk)
        size, schedule = len(lives.drugs), lives.visits.schedule(lives.drugs)

        def time_of(hazard: Hazard, outcome: int | None = None) -> np.ndarray:
            threshold = rng.standard_exponential(size)
            if outcome is None or not self.effects.can_change(outcome):
                return hazard.reaches(threshold)
            multipliers = self.effects.multipliers(schedule, outcome)
            return treated_event_times(hazard, schedule.day, multipliers, threshold)

        hazards = lives.hazards
        death = time_of(hazards.death, DEATH)
        onsets = np.array([time_of(hazard, at) for at, hazard in enumerate(hazards.outcomes)])
        controls = np.array([time_of(hazard) for hazard in hazards.controls]).reshape(-1, size)
        delays = rng.exponential(MEAN_CODING_DELAY * self.settings.late_coding, onsets.shape)
        return EventTimes(onsets, onsets + delays, controls, death)

    def claims_rng(self, chunk: int) -> np.random.Generator:
        return self._rng(_CLAIMS, chunk)

    def _rng(self, stream: int, chunk: int = 0) -> np.random.Generator:
        return np.random.default_rng([self.settings.seed, stream, chunk])
