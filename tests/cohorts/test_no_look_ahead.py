"""Whatever happens after a day changes nothing about the index dates up to that day."""

import random
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.cohorts.population import (
    BYPASS,
    HBA1C,
    add_random_events,
    build,
    on,
    random_people,
    rows,
    study_with,
)

SECTIONS = {
    "candidates": {"levels": ["ingredient", "class", "combination"], "min_users": 1},
    "comparator": {"strategies": ["pooled", "same_class", "named"], "drugs": ["alpha", "delta"]},
    "covariates": [{"name": "diabetes", "icd9": ["250"]}],
    "eligibility": {
        "exclude_conditions": [{"name": "kidney disease", "icd9": ["585"]}],
        "exclude_drugs": ["plain"],
    },
}
RECURRENT = SECTIONS | {
    "design": {"washout_days": 4, "gap_days": 2},
    "disease": {"any_of": [{"icd9": ["250"]}, {"drugs": ["gamma"]}], "min_claims": 2},
    "candidates": SECTIONS["candidates"] | {"groups": {"pair": ["beta", "omega"]}},
    "covariates": [{"name": "repeated", "icd9": ["428", "585"], "min_claims": 2}],
    "eligibility": {
        "require": [{"name": "tested", "measurement": {"loinc": HBA1C}, "window": [-25, 0]}],
        "exclude_conditions": [{"name": "bypass", "procedures": BYPASS, "window": [-5, -1]}],
    },
}
QUERIES = [
    """select person_id, drug_id, index_date, age, sex, days_since_diagnosis, days_enrolled,
        n_visits, n_recent_visits, n_fill_days, n_inpatient_days from index_dates""",
    """select person_id, drug_id, code, days_since from index_dates
    join covariates using (index_id, person_id) join covariate_definitions using (covariate_id)""",
    """select person_id, drug_id from index_dates
    join (select index_id from outcomes where is_prior) using (index_id)""",
    """select person_id, index_dates.drug_id, exposures.drug_id, comparator, is_user from trials
    join exposures using (exposure_id) join trial_members using (trial_id)
    join index_dates using (index_id)""",
]
# The people whose future changes are few, and the rest keep every drug above min_users.
N_CHANGED = 100


def with_another_future(person, day, rng):
    """The one day of follow-up is kept."""
    changed = replace(
        person,
        death=person.death if (person.death or 0) <= day else None,
        periods=[
            (start, end if end <= day else day + rng.randrange(1, 40))
            for start, end in person.periods
            if start <= day
        ],
        claims=[claim for claim in person.claims if claim[0] <= day],
        fills=[fill for fill in person.fills if fill[0] <= day],
        stays=[
            (start, end if end < day else day + rng.randrange(9))
            for start, end in person.stays
            if start <= day
        ],
    )
    add_random_events(rng, changed, day + 1)
    return changed


def both_pasts(seed, day, study):
    people, rng = random_people(seed, 600), random.Random(seed)
    others = [with_another_future(p, day, rng) for p in people[:N_CHANGED]] + people[N_CHANGED:]
    past = f"where index_date <= '{on(day)}' and person_id < {N_CHANGED} order by all"
    with build(people, study) as first, build(others, study) as second:
        # A test's levels are chosen once for the whole study, as the drugs that are tried are.
        levels = [{*rows(each, "select code from result_levels")} for each in (first, second)]
        for connection in (first, second):
            for code in levels[0] ^ levels[1]:
                connection.execute("delete from covariate_definitions where code = ?", code)
            yield [rows(connection, f"{query} {past}") for query in QUERIES]


@pytest.mark.parametrize("sections", [SECTIONS, RECURRENT], ids=["first use", "washout"])
@settings(max_examples=3, deadline=None, derandomize=True)
@given(seed=st.integers(0, 10**6), day=st.integers(28, 45))
def test_the_future_changes_neither_eligibility_nor_covariates(sections, seed, day):
    first, second = both_pasts(seed, day, study_with(**sections))
    assert all(first)
    assert first == second


def test_liu2021_does_look_ahead():
    first, second = both_pasts(0, 30, study_with(design={"protocol": "liu2021"}))
    assert first[0] != second[0]
