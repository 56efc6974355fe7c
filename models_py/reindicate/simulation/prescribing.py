"""Which drug is started at each prescribing visit.

A prescriber sees the record up to and including that day, so an oracle that reads the same record
is unbiased. The exceptions are the hidden confounder, healthy users and late coding.
"""

import numpy as np
from scipy.special import softmax

from reindicate.simulation.biases import Biases
from reindicate.simulation.conditions import (
    ACUTE,
    CHRONIC,
    COMPLAINTS,
    FLARES,
    OMINOUS_COMPLAINTS,
    RECURRING,
)
from reindicate.simulation.formulary import Formulary
from reindicate.simulation.histories import (
    CHECK_UPS_PER_YEAR,
    MedicalHistories,
    by_person,
    first_codings,
)
from reindicate.simulation.settings import Settings
from reindicate.simulation.timeline import NEVER, YEAR, Events
from reindicate.simulation.visits import Visits

NO_DRUG = -1
FREE = -2
# Log odds that a drug gains once its companion is taken.
COMPANION_PULL = 1.9


class Prescriber:
    def __init__(
        self,
        rng: np.random.Generator,
        formulary: Formulary,
        pilot: MedicalHistories,
        settings: Settings,
        biases: Biases,
    ) -> None:
        size = formulary.size
        record = _read_record(pilot)

        def by_drug(spread: float, n_signs: int) -> np.ndarray:
            """Drugs are used much like the rest of their class and area, but not wholly."""
            draws = rng.normal(0, spread / np.sqrt(3), (3, n_signs, size))
            return draws[0][:, formulary.areas] + draws[1][:, formulary.classes] + draws[2]

        weights = {name: by_drug(_SPREADS[name], signs.shape[1]) for name, signs in record.items()}
        indication = [CHRONIC.index(condition) for condition in formulary.indications]
        weights["chronic"][indication, np.arange(size)] += 0.7
        weights["diagnosed_today"][indication, np.arange(size)] += 1.2
        # Some drugs are reached for when a person is unwell just now, others when they are stable.
        for_the_unwell = by_drug(1, 1)
        for_the_unwell = (for_the_unwell - for_the_unwell.mean()) / for_the_unwell.std()
        weights["complaint_today"] += 0.35 * for_the_unwell * OMINOUS_COMPLAINTS[:, None]
        weights["recent_acute"] += 0.5 * for_the_unwell
        weights["in_flare"] += 0.35 * for_the_unwell
        self._weights = np.vstack(list(weights.values())).astype(np.float32)
        hidden = by_drug(0.3, 1)[0] * settings.hidden_confounder
        self._bias_weights = np.array(
            [hidden, biases.health_seeking, biases.recurrence], np.float32
        )
        self._clinical_weights = biases.clinical.astype(np.float32)

        # The last row stands for NO_DRUG.
        self._pull = np.zeros((size + 1, size), dtype=np.float32)
        self._same_day_pull = np.zeros_like(self._pull)
        for pair in formulary.companions:
            self._pull[pair, pair[::-1]] = COMPANION_PULL
        for pair in formulary.fixed_pairs:
            self._same_day_pull[pair, pair[::-1]] = np.log(size)
        np.fill_diagonal(self._pull, -np.inf)

        self._popularity = np.zeros(size, dtype=np.float32)
        log_share = rng.uniform(0, 0.2, size)
        if settings.unequal_use:
            log_share -= np.log(3 + rng.permutation(size))
        self._match_shares(pilot, softmax(log_share))
        self._popularity[np.ravel(formulary.companions)] -= 0.15

    def utility(self, histories: MedicalHistories) -> np.ndarray:
        signs = np.hstack(list(_read_record(histories).values()), dtype=np.float32)
        people, visit = histories.people, histories.prescribing
        recurring = histories.complaints[histories.complaints.kind == RECURRING]
        # Across people, a year's count has a standard deviation of about 3.
        recurrence = (recurring.count_days(visit, 365) - CHECK_UPS_PER_YEAR / 2) / 3
        traits = [people.hidden[visit.person], people.health_seeking[visit.person], recurrence]
        bias = np.array(traits, np.float32).T @ self._bias_weights
        if histories.clinical:
            bias += np.array(histories.clinical.signs(visit), np.float32).T @ self._clinical_weights
        return self._popularity + signs @ self._weights + bias

    def draw_visits(self, rng: np.random.Generator, histories: MedicalHistories) -> Visits:
        preference = self.utility(histories)
        noise = rng.standard_exponential(preference.shape, dtype=np.float32)
        preference -= np.log(noise + np.finfo(np.float32).tiny)
        position = by_person(histories.prescribing, len(histories.people))
        return Visits(position, np.append(histories.prescribing.day, NEVER)[position], preference)

    def pull(self, taken: np.ndarray) -> np.ndarray:
        """What each row's earlier drugs add to the utilities: minus infinity for themselves."""
        total = np.zeros((len(taken), self._pull.shape[1]), dtype=np.float32)
        for drug in taken.T:
            rows = np.flatnonzero(drug != NO_DRUG)
            total[rows] += self._pull[drug[rows]]
        return total

    def choose(
        self, visits: Visits, imposed: np.ndarray | None = None, is_barred: np.ndarray | None = None
    ) -> np.ndarray:
        """The drug started at each visit.

        `imposed` overrules the prescriber where it is not FREE. `is_barred` has a row per person,
        and marks the drugs that the prescriber may not choose.
        """
        drugs = np.full(visits.day.shape, NO_DRUG)
        pull = np.zeros((len(drugs), self._pull.shape[1]), dtype=np.float32)
        if is_barred is not None:
            pull[is_barred] = -np.inf
        for visit in range(visits.day.shape[1]):
            rows = np.flatnonzero(visits.position[:, visit] >= 0)
            score = visits.preference[visits.position[rows, visit]] + pull[rows]
            if visit:
                second = np.flatnonzero(visits.day[rows, visit] == visits.day[rows, visit - 1])
                score[second] += self._same_day_pull[drugs[rows[second], visit - 1]]
            choice = favourite(score)
            if imposed is not None:
                choice = np.where(imposed[rows, visit] == FREE, choice, imposed[rows, visit])
            drugs[rows, visit] = choice
            pull[rows] += self._pull[choice]
        return drugs

    def _match_shares(self, pilot: MedicalHistories, share: np.ndarray) -> None:
        starts = pilot.prescribing
        could_be_index = (starts.day >= pilot.people.entry[starts.person] + YEAR) & (
            starts.day < pilot.people.exit[starts.person]
        )
        odds = np.exp(self.utility(pilot)[could_be_index])
        scale = np.ones(len(share), dtype=np.float32)
        for _ in range(10):
            scale = (share / (odds.T @ (1 / (odds @ scale))) * len(odds)).astype(np.float32)
        self._popularity += np.log(scale)


def favourite(score: np.ndarray) -> np.ndarray:
    """The drug with each row's highest score, or NO_DRUG where none is left to start."""
    best = score.argmax(axis=1)
    return np.where(score[np.arange(len(best)), best] > -np.inf, best, NO_DRUG)


# How far drugs differ in the log odds that one unit of each sign adds.
_SPREADS = {
    "person": 0.15,
    "chronic": 0.15,
    "diagnosed_today": 0.2,
    "complaint_today": 0.4,
    "recent_acute": 0.5,
    "in_flare": 0.3,
    "interactions": 0.3,
}


def _read_record(histories: MedicalHistories) -> dict[str, np.ndarray]:
    """What the prescriber takes from the record, a row per visit."""
    people, visit = histories.people, histories.prescribing
    today = visit.day[:, None]

    def days_since(events: Events, n_kinds: int) -> np.ndarray:
        return np.column_stack(
            [events[events.kind == kind].days_since(visit) for kind in range(n_kinds)]
        )

    encounters = Events.merge(
        histories.routine,
        histories.prescribing,
        histories.complaints,
        histories.acute,
        histories.flares,
        histories.remissions,
        first_codings(histories.lasting_coded),
    )
    age = people.age[visit.person]
    chronic_coded = histories.chronic_coded[visit.person]
    recent_acute = np.exp(-days_since(histories.acute, len(ACUTE)) / 90)
    in_flare = days_since(histories.flares, len(FLARES)) < days_since(
        histories.remissions, len(FLARES)
    )
    has_diabetes = chronic_coded[:, 1] <= visit.day
    return {
        "person": np.column_stack(
            [
                age,
                people.is_male[visit.person],
                (people.frailty_coded[visit.person] <= today).sum(axis=1),
                visit.day / (2 * YEAR) - 2,
                2 * np.log(np.minimum(encounters.count_days(visit, 365), 40) / 10),
            ]
        ),
        "chronic": chronic_coded <= today,
        "diagnosed_today": chronic_coded == today,
        "complaint_today": days_since(histories.complaints, len(COMPLAINTS)) == 0,
        "recent_acute": recent_acute,
        "in_flare": in_flare,
        "interactions": np.column_stack(
            [in_flare[:, 0] & has_diabetes, recent_acute.max(axis=1) * (age > 0.5)]
        ),
    }
