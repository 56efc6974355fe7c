"""What an insurer records of a chunk of lives, before it is put in any layout."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from reindicate.simulation import conditions
from reindicate.simulation.clinical import PROCEDURES
from reindicate.simulation.conditions import Codebook, CodedCondition
from reindicate.simulation.formulary import STRENGTHS, Formulary
from reindicate.simulation.histories import first_codings
from reindicate.simulation.prescribing import NO_DRUG
from reindicate.simulation.timeline import (
    FIRST_DATE,
    ICD10_DAY,
    NEVER,
    YEAR,
    Events,
    poisson_days,
    positions_within,
)
from reindicate.simulation.world import EventTimes, Lives, World

DIAGNOSES = ("dx1", "dx2", "dx3", "dx4")
# The CPT code of a visit. Without a clinical record there is no such column, and this is nothing.
PROCEDURE = pl.selectors.by_name("procedure", require_all=False)
NO_CODE = -1
CLAIM_IDS_PER_CHUNK = 10**9


@dataclass(frozen=True)
class Claims:
    codebook: Codebook
    people: pl.DataFrame
    """person_id, birth_year, is_male, start_date, end_date, death_date."""
    visits: pl.DataFrame
    """claim_id, person_id, date, end_date, is_inpatient, is_icd10, DIAGNOSES and PROCEDURE."""
    fills: pl.DataFrame
    """claim_id, person_id, date, product, ndc, days_supply."""
    lab_tests: pl.DataFrame | None = None
    """claim_id, person_id, date, result."""

    def coded_visits(self, *, icd9_only: bool = False) -> pl.DataFrame:
        """`visits` with codes in place of the DIAGNOSES' positions in the codebook."""
        known = self.codebook.conditions
        spellings = pl.Series([each.icd9 for each in known] + [each.icd10 for each in known])
        shift = 0 if icd9_only else self.visits["is_icd10"].cast(pl.Int32) * len(known)
        return self.visits.with_columns(
            spellings.gather(self.visits[column] + shift).alias(column) for column in DIAGNOSES
        )


def record_claims(world: World, lives: Lives) -> Claims:
    rng = world.claims_rng(lives.chunk)
    times = world.event_times(lives)
    people = lives.histories.people
    death_day = _recorded_day(times.death)
    last_day = np.minimum(people.exit, death_day)
    enrolment = pl.DataFrame(
        {
            "person_id": lives.person_ids,
            "birth_year": people.birth_year,
            "is_male": people.is_male,
            "start_date": _dates(people.entry),
            "end_date": _dates(last_day),
        }
    ).with_columns(death_date=pl.when(pl.Series(death_day == last_day)).then("end_date"))
    claim_id = lives.chunk * CLAIM_IDS_PER_CHUNK + 1 + pl.int_range(pl.len(), dtype=pl.Int64)
    visits = _record_visits(rng, world.codebook, lives, times, last_day)
    fills = _record_fills(rng, world.formulary, lives, _recorded_day(times.outcomes[0]), last_day)
    lab_tests = None
    if clinical := lives.histories.clinical:
        tests, done = (
            _rows(lives, events[events.day <= last_day[events.person]])
            for events in (clinical.lab_tests, clinical.procedures)
        )
        lab_tests = tests.select("person_id", "date", result=pl.col("kind") / 10, claim_id=claim_id)
        done = done.select(
            "person_id",
            "date",
            is_inpatient=False,
            procedure=pl.Series(list(PROCEDURES)).gather(done["kind"]),
        )
        visits = visits.join(done, done.columns[:-1], how="left", maintain_order="left")
    return Claims(
        world.codebook,
        enrolment,
        visits.with_columns(claim_id=claim_id),
        fills.with_columns(claim_id=claim_id),
        lab_tests,
    )


def _record_visits(
    rng: np.random.Generator,
    codebook: Codebook,
    lives: Lives,
    times: EventTimes,
    last_day: np.ndarray,
) -> pl.DataFrame:
    histories = lives.histories
    lasting = (conditions.DISEASE, *conditions.FRAILTY, *conditions.CHRONIC)
    lasting_coded = histories.lasting_coded

    def coded(events: Events, kinds: tuple[CodedCondition, ...]) -> Events:
        return Events(events.person, events.day, codebook.positions(kinds)[events.kind])

    def first_codes(days: np.ndarray) -> Events:
        return first_codings(_recorded_day(np.where(days < times.death, days, np.inf)).T)

    outcomes = coded(first_codes(times.outcomes), codebook.outcomes)
    is_admitted = rng.random(len(outcomes)) < 0.6
    row, day = poisson_days(rng, 1.5, outcomes.day + 1, last_day[outcomes.person])
    prescribing = histories.prescribing[np.diff(histories.prescribing.keys, prepend=-1) > 0]
    plain = Events.merge(
        histories.routine, prescribing[histories.complaints.days_since(prescribing) > 0]
    )
    admissions = Events.merge(coded(histories.acute, conditions.ACUTE), outcomes[is_admitted])
    office = Events.merge(
        Events(plain.person, plain.day, np.full(len(plain), NO_CODE)),
        coded(first_codings(lasting_coded), lasting),
        coded(histories.complaints, conditions.COMPLAINTS),
        coded(histories.flares, conditions.FLARES),
        coded(histories.remissions, conditions.REMISSIONS),
        coded(first_codes(times.controls), codebook.controls),
        outcomes[~is_admitted],
        Events.of(outcomes.person[row], day, outcomes.kind[row]),
    )

    def as_claims(events: Events, is_inpatient: bool) -> pl.DataFrame:
        events = events[events.day <= last_day[events.person]]
        size = len(events)
        # Lasting conditions are mentioned again now and then, never before their first coding.
        first = rng.integers(0, len(lasting), size) * (rng.random(size) < 0.7)
        again = np.column_stack(
            [first, (first + rng.integers(1, len(lasting), size)) % len(lasting)]
        )
        is_known = lasting_coded[events.person[:, None], again] < events.day[:, None]
        codes = np.column_stack(
            [events.kind, np.where(is_known, codebook.positions(lasting)[again], NO_CODE)]
        )
        wants_rare = (codes == NO_CODE).all(axis=1) | (rng.random(size) < 0.3)
        rank = ((len(codebook.rare) / 10 + 1) ** rng.random(size) * 10 - 10).astype(np.int64)
        rare = np.where(wants_rare, codebook.positions(codebook.rare)[rank], NO_CODE)
        stay = rng.integers(1, 8, size) * is_inpatient
        return pl.DataFrame(
            {
                "person_id": lives.person_ids[events.person],
                "date": _dates(events.day),
                "end_date": _dates(np.minimum(events.day + stay, last_day[events.person])),
                "is_inpatient": np.full(size, is_inpatient),
                "is_icd10": events.day >= ICD10_DAY,
                **dict(zip(DIAGNOSES, _close_up(np.column_stack([codes, rare])).T, strict=True)),
            }
        ).with_columns(pl.col(DIAGNOSES).replace(NO_CODE, None).cast(pl.Int32))

    return pl.concat([as_claims(office, False), as_claims(admissions, True)])


def _record_fills(
    rng: np.random.Generator,
    formulary: Formulary,
    lives: Lives,
    outcome_day: np.ndarray,
    last_day: np.ndarray,
) -> pl.DataFrame:
    person, visit = np.nonzero((lives.drugs != NO_DRUG) & (lives.visits.day <= last_day[:, None]))
    start, drug = lives.visits.day[person, visit], lives.drugs[person, visit]
    product = drug * STRENGTHS + rng.integers(0, STRENGTHS, len(drug))
    is_dispensed = np.ones(len(drug), dtype=bool)
    together = np.flatnonzero((np.diff(person) == 0) & (np.diff(start) == 0))
    for pair in formulary.fixed_pairs:
        first = together[np.isin(drug[together], pair) & np.isin(drug[together + 1], pair)]
        product[first] = formulary.products.index(pair)
        is_dispensed[first + 1] = False
    person, visit, start, product = (each[is_dispensed] for each in (person, visit, start, product))

    size = len(person)
    frailty = lives.histories.people.frailty[person]
    persistence = rng.exponential(5 * YEAR * np.exp(-0.3 * frailty)) * (rng.random(size) > 0.1)
    stop = np.minimum(start + persistence.astype(np.int64), last_day[person])
    gives_up = (outcome_day[person] > start) & (rng.random(size) < 0.5)
    stop = np.where(gives_up, np.minimum(stop, outcome_day[person]), stop)
    if (stops := lives.visits.stops(lives.drugs)) is not None:
        stop = np.minimum(stops[person, visit], last_day[person])
    supply = np.where(rng.random(size) < 0.1, 90, 30)

    counts = (stop - start) // supply + 1
    course = np.repeat(np.arange(size), counts)
    refill = positions_within(counts)
    delay = np.cumsum(rng.integers(0, 4, len(course)) + 60 * (rng.random(len(course)) < 0.005))
    day = start[course] + refill * supply[course] + delay - delay[np.arange(len(course)) - refill]
    in_time = day <= stop[course]
    course = course[in_time]
    return pl.DataFrame(
        {
            "person_id": lives.person_ids[person[course]],
            "date": _dates(day[in_time]),
            "product": product[course],
            "ndc": formulary.ndcs.gather(product[course]),
            "days_supply": supply[course],
        }
    )


def _rows(lives: Lives, events: Events) -> pl.DataFrame:
    return pl.DataFrame(
        {
            "person_id": lives.person_ids[events.person],
            "date": _dates(events.day),
            "kind": events.kind,
        }
    )


def _close_up(codes: np.ndarray) -> np.ndarray:
    """Each row's codes moved to its first columns."""
    is_code = codes != NO_CODE
    closed = np.full_like(codes, NO_CODE)
    closed[np.arange(codes.shape[1]) < is_code.sum(axis=1, keepdims=True)] = codes[is_code]
    return closed


def _recorded_day(time: np.ndarray) -> np.ndarray:
    return np.ceil(np.minimum(time, NEVER)).astype(np.int64)


def _dates(day: np.ndarray) -> pl.Series:
    return pl.Series(np.datetime64(FIRST_DATE) + day.astype("timedelta64[D]"))
