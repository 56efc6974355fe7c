"""Small random populations, given to the cohort models as their OMOP tables.

The models' own SQL runs here without dbt's start-up cost, so that a test can afford many builds.
"""

import random
from collections import Counter
from dataclasses import dataclass, field
from datetime import date, timedelta
from functools import cache
from pathlib import Path

import duckdb
import jinja2
import polars as pl

from reindicate.study import StudyFolder, parse_study
from reindicate.warehouse.project import DBT_PACKAGE
from reindicate.warehouse.study_tables import load_study_tables

DAY_ZERO = date(2020, 1, 1)
ATC = {
    "alpha": "C10AA01",
    "beta": "C10AA02",
    "gamma": "C10AB01",
    "delta": "C07AB01",
    "omega": "C07AB02",
    "plain": None,
}
CODES = ["4140", "4280", "25000", "5859", "3804"]
DISEASE, OUTCOME, DIABETES, KIDNEY, EARWAX = CODES
BYPASS, HBA1C = "33533", "4548-4"  # Everyone in hospital has a bypass on their first day.
MACROS = ["codes", "count_days", "events_of", "item_name", "merge_spans", "n_buckets"]
# The population's records are already mapped, and stand in for those of macros/records.sql.
RECORDS = ["diagnoses", "procedures", "observations", "measurements", "fills"]
STUDY = {
    "name": "test",
    "disease": {"name": "heart disease", "icd9": ["410-414"]},
    "outcomes": [{"name": "heart failure", "icd9": ["428"]}],
    "negative_controls": [],
    "candidates": {"min_users": 5},
    "design": {"baseline_days": 10, "follow_up_days": 20, "gap_days": 4, "persistence_days": 4},
}


@dataclass
class Person:
    """Days are few and close together, so that every boundary is met often."""

    person_id: int
    year_of_birth: int = 1960
    periods: list = field(default_factory=list)  # (first day, last day)
    claims: list = field(default_factory=list)  # (day, code, is_inpatient)
    fills: list = field(default_factory=list)  # (day, drug, days' supply, is_systemic)
    stays: list = field(default_factory=list)  # (first day, last day)
    death: int | None = None

    @property
    def results(self):
        """A test on each day with a diagnosis, as (day, value)."""
        return sorted({(day, (7 * day + self.person_id) % 10) for day, _, _ in self.claims})


def is_primary(day):
    return day % 3 > 0


def random_people(seed, n_people=300):
    rng = random.Random(seed)
    return [random_person(rng, person_id) for person_id in range(n_people)]


def random_person(rng, person_id):
    start, end = rng.randrange(10), rng.randrange(35, 70)
    gap = rng.randrange(15, 30)
    person = Person(person_id, rng.randrange(1950, 1960))
    person.periods = [(start, gap), (gap + 3, end)] if rng.random() < 0.2 else [(start, end)]
    person.death = end if rng.random() < 0.1 else None
    if rng.random() < 0.9:
        person.claims.append((rng.randrange(25), DISEASE, False))
    add_random_events(rng, person, 0)
    return person


def add_random_events(rng, person, first_day):
    for _ in range(rng.randrange(8)):
        day = first_day + rng.randrange(70)
        person.claims.append((day, rng.choice(CODES), rng.random() < 0.5))
    for drug in rng.sample(list(ATC), rng.randrange(1, 5)):
        day = first_day + rng.randrange(45)
        for _ in range(rng.randrange(1, 5)):
            person.fills.append((day, drug, rng.randrange(1, 6), rng.random() < 0.9))
            day += rng.randrange(1, 9)
    if rng.random() < 0.3:
        day = first_day + rng.randrange(50)
        person.stays.append((day, day + rng.randrange(6)))


def on(day):
    return None if day is None else DAY_ZERO + timedelta(day)


def omop_tables(people):
    taken = sorted({(drug, is_systemic) for p in people for _, drug, _, is_systemic in p.fills})
    return {
        "person(person_id bigint, year_of_birth int, sex varchar, death_date date)": [
            (p.person_id, p.year_of_birth, "FM"[p.person_id % 2], on(p.death)) for p in people
        ],
        "observation_period(person_id bigint, start_date date, end_date date)": [
            (p.person_id, on(start), on(end)) for p in people for start, end in p.periods
        ],
        "condition_code(condition_code_id int, icd_version int, code varchar, concept_id bigint,"
        " source_concept_id int, group_id varchar, group_name varchar)": [
            (number, 9, code, None, None, code, code) for number, code in enumerate(CODES)
        ],
        "diagnosis_codes_read(condition_code_id int, n_rows int)": list(
            Counter(CODES.index(code) for p in people for _, code, _ in p.claims).items()
        ),
        "diagnoses(person_id bigint, event_date date, code_id int,"
        " is_inpatient boolean, is_primary boolean)": [
            (p.person_id, on(day), CODES.index(code), is_inpatient, is_primary(day))
            for p in people
            for day, code, is_inpatient in p.claims
        ],
        "procedure_codes_read(procedure_code_id int, code varchar, concept_id int,"
        " source_concept_id int, group_id varchar, group_name varchar, is_recorded boolean)": [
            (0, BYPASS, None, None, "bypass", "bypass", True)
        ],
        "measurement_codes_read(measurement_code_id int, test_id varchar, code varchar,"
        " concept_id int, name varchar, unit varchar, n_rows int)": [
            (0, "test", HBA1C, None, "HbA1c", "%", 1)
        ],
        "measurements(person_id bigint, event_date date, code_id int, value double)": [
            (p.person_id, on(d), 0, value) for p in people for d, value in p.results
        ],
        "cohort_entry(criterion_id int, person_id bigint, entry_date date)": [],
        "icd_equivalents(concept_id int, icd_version int, code varchar)": [],
        "observations(person_id bigint, event_date date, code_id int, is_inpatient boolean)": [],
        "concept(concept_id int, vocabulary_id varchar, concept_code varchar)": [],
        "concept_relationship(concept_id_1 int, concept_id_2 int, relationship_id varchar)": [],
        "procedures(person_id bigint, event_date date, code_id int, is_inpatient boolean)": [
            (p.person_id, on(start), 0, True) for p in people for start, _ in p.stays
        ],
        "inpatient_stay(person_id bigint, start_date date, end_date date)": [
            (p.person_id, on(start), on(end)) for p in people for start, end in p.stays
        ],
        "ingredient(ingredient_id varchar, ingredient_name varchar)": [
            (drug, f"{drug.title()}ine") for drug in ATC
        ],
        "concept_ancestor(ancestor_concept_id bigint, descendant_concept_id bigint)": [],
        "ingredient_class(ingredient_id varchar, atc_code varchar, is_primary boolean)": [
            *((drug, code, True) for drug, code in ATC.items() if code),
            ("gamma", "S01BA01", False),
        ],
        "atc(atc_code varchar, atc_name varchar)": [("C10AA", "Statins")],
        "ingredients_taken(code_id int, ingredient_id varchar, is_systemic boolean)": [
            (number, *product) for number, product in enumerate(taken)
        ],
        "fills(person_id bigint, code_id int, event_date date, days_supply int,"
        " is_reported boolean)": [
            (p.person_id, taken.index((drug, is_systemic)), on(day), supply, False)
            for p in people
            for day, drug, supply, is_systemic in p.fills
        ],
    }


@cache
def cohort_models():
    """Each model's name and SQL, parents first."""
    patterns = ["omop/death.sql", "omop/event_codes.sql", "cohorts/**/*.sql"]
    paths = {path.stem: path for each in patterns for path in DBT_PACKAGE.glob(f"models/{each}")}
    macros = "".join((DBT_PACKAGE / "macros" / f"{name}.sql").read_text() for name in MACROS)
    for name in RECORDS:
        macros += (
            f"{{% macro {name}_of(people) %}}"
            f"from {name} semi join {{{{ people }}}} using (person_id){{% endmacro %}}"
        )
    models = {}

    def source(name, table):
        return table if name == "vocabulary" else f"study.{table}"

    def ref(name):
        if name in paths and name not in models:
            models[name] = jinja2.Template(macros + paths[name].read_text()).render(
                ref=ref, source=source, config=lambda **_: ""
            )
        return f"main.{name}"

    for name in sorted(paths):
        ref(name)
    return models


def study_with(**sections):
    return parse_study(
        STUDY
        | {
            name: STUDY.get(name, {}) | value if isinstance(value, dict) else value
            for name, value in sections.items()
        }
    )


def build(people, study, root=Path()):
    connection = duckdb.connect(config={"threads": 1})
    for definition, rows in omop_tables(people).items():
        connection.execute(f"create table {definition}")
        if rows:
            frame = pl.DataFrame(rows, orient="row", infer_schema_length=None)
            connection.from_arrow(frame.to_arrow()).insert_into(definition.partition("(")[0])
    load_study_tables(connection, study, StudyFolder(root / "study.yml"))
    for name, sql in cohort_models().items():
        connection.execute(f"create table {name} as {sql}")
    return connection


def rows(connection, query):
    return connection.sql(query).fetchall()
