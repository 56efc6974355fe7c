"""Everything that happens to people whichever drugs they take.

Drugs change none of it. That is what keeps an inert drug inert by every path.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from reindicate.simulation.clinical import ClinicalRecord, draw_clinical_record
from reindicate.simulation.conditions import (
    ACUTE,
    CHRONIC,
    COMPLAINTS,
    FLARES,
    FRAILTY,
    INFARCTION,
    NOT_RECURRING,
    RECURRING,
)
from reindicate.simulation.settings import Settings
from reindicate.simulation.timeline import (
    FIRST_DATE,
    HORIZON,
    LAST_DAY,
    NEVER,
    YEAR,
    Events,
    month_start,
    poisson_days,
    positions_within,
)

# Under a year, so that whatever drives loss of enrolment is on record by any index date.
DAYS_TO_RECORD_PREVALENT = 300
MAX_SPELLS = 32
CHECK_UPS_PER_YEAR = 10


@dataclass(frozen=True)
class People:
    birth_year: np.ndarray
    age: np.ndarray
    """Age at entry, in standard deviations from the mean."""
    is_male: np.ndarray
    entry: np.ndarray
    exit: np.ndarray
    """The last day enrolled, unless death comes first."""
    frailty_coded: np.ndarray
    """Per frailty condition, the day it is first coded, or NEVER."""
    utilisation: np.ndarray
    """Log of the person's rate of visits. Prescribers see only the visits."""
    hidden: np.ndarray
    health_seeking: np.ndarray
    severity: np.ndarray
    """Decides how often the recurring code is seen, if there is one."""
    glycaemia: np.ndarray
    atheroma: np.ndarray

    def __len__(self) -> int:
        return len(self.entry)

    @property
    def frailty(self) -> np.ndarray:
        return (self.frailty_coded < NEVER).sum(axis=1)

    @property
    def last_day(self) -> np.ndarray:
        return self.exit + HORIZON


@dataclass(frozen=True)
class MedicalHistories:
    people: People
    disease_coded: np.ndarray
    chronic_coded: np.ndarray
    complaints: Events
    acute: Events
    flares: Events
    remissions: Events
    prescribing: Events
    """One event per drug started. Two on a day are two drugs started together."""
    routine: Events
    clinical: ClinicalRecord | None

    @property
    def lasting_coded(self) -> np.ndarray:
        """Columns are the disease, then FRAILTY, then CHRONIC."""
        return np.column_stack([self.disease_coded, self.people.frailty_coded, self.chronic_coded])


def first_codings(coded: np.ndarray) -> Events:
    person, kind = np.nonzero(coded < NEVER)
    return Events.of(person, coded[person, kind], kind)


def draw_histories(
    rng: np.random.Generator, size: int, settings: Settings, frequent_visitors: int = 0
) -> MedicalHistories:
    people = _draw_people(rng, size)
    diagnosed = people.entry + rng.integers(0, 500, size)
    chronic_coded = _draw_chronic(rng, people)
    # Evenly spaced, so that the share changes no random draw.
    is_susceptible = np.diff(np.floor(np.arange(size + 1) * settings.disease_share)) > 0
    acute = _draw_acute(rng, people)
    acute = acute[is_susceptible[acute.person] | (acute.kind != INFARCTION)]
    flares, remissions = _draw_relapses(rng, people)
    prescribing = _draw_prescribing(
        rng, people, first_codings(chronic_coded), acute, flares, settings.prescribing_rate
    )
    visits_per_year = 4.8 * np.exp(people.utilisation)
    visits_per_year[:frequent_visitors] = 2 * YEAR
    routine = Events.of(*poisson_days(rng, visits_per_year, people.entry, people.last_day))
    diagnosed = np.where(is_susceptible & (rng.random(size) < 0.97), diagnosed, NEVER)
    complaints = _draw_complaints(rng, people, prescribing)
    if settings.recurring_code:
        complaints = Events.merge(complaints, _draw_check_ups(rng, people))
    clinical = None
    if settings.clinical_record:
        clinical = draw_clinical_record(
            rng, routine, people.entry, people.last_day, people.glycaemia, people.atheroma
        )
    return MedicalHistories(
        people=people,
        disease_coded=people.entry if settings.universal_disease else diagnosed,
        chronic_coded=chronic_coded,
        complaints=complaints,
        acute=acute,
        flares=flares,
        remissions=remissions,
        prescribing=prescribing,
        routine=routine,
        clinical=clinical,
    )


def _draw_people(rng: np.random.Generator, size: int) -> People:
    years_old = np.clip(rng.normal(64, 11, size), 30, 92).round().astype(np.int64)
    age = (years_old - 64) / 11
    entry = month_start(rng.integers(0, int(5 * YEAR), size) * (rng.random(size) < 0.6))
    decline = 0.6 * age + rng.normal(0, 1, size)
    is_frail = rng.random((size, len(FRAILTY))) < expit(decline - 2.5)[:, None]
    coded = entry[:, None] + rng.integers(0, DAYS_TO_RECORD_PREVALENT, is_frail.shape)
    frailty = is_frail.sum(axis=1)
    days_enrolled = rng.exponential(YEAR / (0.07 * np.exp(0.4 * frailty - 0.15 * age)))
    health_seeking, severity, glycaemia, atheroma = rng.spawn(1)[0].normal(0, 1, (4, size))
    return People(
        birth_year=FIRST_DATE.year + ((entry + 1) / YEAR).astype(np.int64) - years_old,
        age=age,
        is_male=rng.random(size) < 0.55,
        entry=entry,
        exit=month_start(np.minimum(entry + days_enrolled, LAST_DAY).astype(np.int64), 1) - 1,
        frailty_coded=np.where(is_frail, coded, NEVER),
        utilisation=0.12 * frailty + 0.08 * age + rng.normal(-0.18, 0.45, size),
        hidden=rng.normal(0, 1, size),
        health_seeking=health_seeking,
        severity=severity,
        glycaemia=glycaemia,
        atheroma=atheroma,
    )


def _draw_chronic(rng: np.random.Generator, people: People) -> np.ndarray:
    shape = (len(people), len(CHRONIC))
    burden = 0.3 * people.age + people.utilisation + rng.normal(0, 0.5, len(people))
    odds = np.exp(burden[:, None] + np.linspace(-0.2, -2.4, len(CHRONIC)))
    wait = np.where(
        rng.random(shape) < odds / (1 + odds),
        rng.integers(0, DAYS_TO_RECORD_PREVALENT, shape),
        rng.exponential(YEAR / (0.12 * odds)),
    )
    coded = people.entry[:, None] + wait.astype(np.int64)
    return np.where(coded <= people.last_day[:, None], coded, NEVER)


def _draw_acute(rng: np.random.Generator, people: People) -> Events:
    per_year = 0.3 * np.exp(0.2 * people.age + 0.2 * people.frailty)
    person, day = poisson_days(rng, per_year, people.entry, people.last_day)
    return Events.of(person, day, rng.integers(0, len(ACUTE), len(day)))


def _draw_relapses(rng: np.random.Generator, people: People) -> tuple[Events, Events]:
    """Flares alternate with remissions, so most who ever had one code also have the other."""
    person, kind = np.nonzero(rng.random((len(people), len(FLARES))) < 0.7)
    # The first few spells are short, and then the condition settles for years either way.
    is_unsettled = np.arange(MAX_SPELLS) < rng.integers(2, 4, (len(kind), 1))
    spells = rng.exponential(np.where(is_unsettled, 100, 800))
    days = people.entry[person, None] + np.cumsum(1 + spells.astype(np.int64), axis=1)

    def changes(every_other: np.ndarray) -> Events:
        row, spell = np.nonzero(every_other <= people.last_day[person, None])
        return Events.of(person[row], every_other[row, spell], kind[row])

    return changes(days[:, 0::2]), changes(days[:, 1::2])


def _draw_prescribing(
    rng: np.random.Generator,
    people: People,
    diagnoses: Events,
    acute: Events,
    flares: Events,
    rate: float,
) -> Events:
    def prompted(by: Events, share: float, mean_delay: float) -> Events:
        by = by[rng.random(len(by)) < share]
        return Events.of(by.person, by.day + rng.exponential(mean_delay, len(by)))

    per_year = 0.77 * np.exp(0.5 * people.utilisation)
    visits = Events.merge(
        # Drugs that people already take when they enrol.
        Events.of(*poisson_days(rng, 3.0, people.entry, people.entry + 60)),
        Events.of(*poisson_days(rng, per_year, people.entry, people.last_day)),
        prompted(diagnoses, 0.3, 0),
        prompted(acute, 0.5, 30),
        prompted(flares, 0.2, 20),
    )
    visits = visits[visits.day <= people.last_day[visits.person]]
    chance = rng.random(len(visits)) / rate
    n_drugs = (chance < 1).astype(int) + (chance < 0.08)
    return visits[np.repeat(np.arange(len(visits)), n_drugs)]


def _draw_complaints(rng: np.random.Generator, people: People, prescribing: Events) -> Events:
    """The same complaints come up at other times, so having ever had one says little."""
    visits = prescribing[np.diff(prescribing.keys, prepend=-1) > 0]
    complaints = Events.merge(
        visits[rng.random(len(visits)) < 0.65],
        Events.of(*poisson_days(rng, 0.8, people.entry, people.last_day)),
    )
    kind = rng.integers(0, len(COMPLAINTS), len(complaints))
    return Events(complaints.person, complaints.day, kind)


def _draw_check_ups(rng: np.random.Generator, people: People) -> Events:
    """Everyone has them equally often, so the number of visits says nothing about severity."""
    person, day = poisson_days(rng, CHECK_UPS_PER_YEAR, people.entry, people.last_day)
    recurs = rng.random(len(day)) < expit(1.2 * people.severity[person])
    return Events.of(person, day, np.where(recurs, RECURRING, NOT_RECURRING))


def by_person(events: Events, n_people: int) -> np.ndarray:
    """Each person's positions in `events`, padded with -1."""
    counts = np.bincount(events.person, minlength=n_people)
    table = np.full((n_people, max(counts.max(), 1)), -1)
    table[events.person, positions_within(counts)] = np.arange(len(events))
    return table
