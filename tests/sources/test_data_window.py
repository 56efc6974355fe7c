"""Observation is cut to the days on which the data hold both pharmacy and medical claims."""

import json
import random
from datetime import date, timedelta

import pytest

from reindicate.errors import ReindicateError
from reindicate.study import StudyFolder
from reindicate.warehouse import refresh_cohorts, run_dbt
from tests.sources.deliveries import CROSSWALK, PRIL, STATIN, quality, rows, write_files

FIRST, LAST = date(2016, 1, 1), date(2019, 6, 18)
SPAN = "select min(start_date), max(end_date) from omop.observation_period"


def days(first, last, every, rng):
    """On average one in `every` days."""
    day = first - timedelta(1)
    while (day := day + timedelta(1 + int(rng.expovariate(1 / every)))) <= last:
        yield day


def population(seed, n_people=300):
    """Enrolment, visits and fills. Most people are enrolled at both ends of the data."""
    rng = random.Random(seed)
    enrolment, visits, fills = [], [], []
    for person in range(1, n_people + 1):
        start = FIRST + timedelta(max(rng.randrange(-900, 300), 0))
        end = LAST - timedelta(max(rng.randrange(-900, 300), 0))
        enrolment.append((person, start, end))
        visits += [
            (person, day, rng.choices(["I2510", "I509"], [30, 1])[0])
            for day in days(start, end, 20, rng)
        ]
        fills += [(person, day, PRIL) for day in days(start, end, 20, rng)]
        begun = start + timedelta(rng.choice([0, rng.randrange(1200)]))
        fills += [(person, day, STATIN) for day in days(begun, end, 30, rng)]
    return enrolment, visits, fills


def widened(enrolment, rng):
    ends = [LAST + timedelta(13), LAST + timedelta(900), date(9999, 12, 31), ""]
    return [
        (
            person,
            start - timedelta(rng.randrange(3000) * (start == FIRST)),
            rng.choice(ends) if end == LAST else end,
        )
        for person, start, end in enrolment
    ]


def delivery(root, enrolment, visits, fills, **source):
    def table(header, lines, rest):
        return header + "".join(f"\n{','.join(map(str, line))},{rest}" for line in lines)

    study = {
        "name": "test",
        "source": source,
        "disease": {"name": "disease", "icd10": ["I25"]},
        "outcomes": [{"name": "failure", "icd10": ["I50"]}],
        "candidates": {"min_users": 5},
    }
    files = {
        "claims/ccaet.csv": table("ENROLID,DTSTART,DTEND,DOBYR,SEX", enrolment, "1950,1"),
        "claims/ccaeo.csv": table("ENROLID,SVCDATE,DX1,DXVER", visits, "0"),
        "claims/ccaed.csv": table("ENROLID,SVCDATE,NDCNUM,DAYSUPP", fills, "30"),
        "vocabulary/ndc_ingredient.csv": CROSSWALK,
        "study.yml": json.dumps(study),
    }
    write_files(root, files)
    return StudyFolder.of(root)


def observed(folder):
    run_dbt(folder, ["+observation_period"], read_claims=True)
    return folder


@pytest.mark.parametrize("seed", range(2))
def test_widening_enrolment_beyond_the_window_changes_nothing(tmp_path, seed):
    enrolment, *claims = population(seed)
    exact = delivery(tmp_path / "exact", enrolment, *claims)
    wide = delivery(tmp_path / "wide", widened(enrolment, random.Random(seed)), *claims)
    for folder in (exact, wide):
        refresh_cohorts(folder)
    assert rows(exact, "from omop.observation_period") == [
        (person, str(start), str(end)) for person, start, end in enrolment
    ]
    for table in ("omop.observation_period", "cohorts.index_dates", "cohorts.outcomes"):
        assert rows(wide, f"from {table}") == rows(exact, f"from {table}") != []
    assert quality(exact, "people", "enrolment_cut") == {}
    after, before = quality(wide, "people", "enrolment_cut")
    assert after.startswith(f"time after {LAST} does not count: no ")
    assert before.startswith(f"time before {FIRST} does not count: no ")


def test_strays_and_a_missing_year_are_cut_but_a_quiet_half_year_is_not(tmp_path):
    enrolment, visits, fills = population(2)
    rng = random.Random(0)
    enrolment = [(person, FIRST, LAST) for person, *_ in enrolment]
    # Pharmacy claims begin in March, but for strays, and the medical claims of 2017 are missing.
    fills = [fill for fill in fills if fill[1] >= date(2016, 3, 1) or rng.random() < 0.005]
    visits = [
        visit for visit in visits if rng.random() < {2017: 0, 2019: 0.25}.get(visit[1].year, 1)
    ]
    visits += [(person, LAST, "I2510") for person in range(1, 9)]
    folder = observed(delivery(tmp_path, enrolment, visits, fills))
    assert rows(folder, "select distinct start_date, end_date from omop.observation_period") == [
        ("2016-03-01", "2016-12-31"),
        ("2018-01-01", str(LAST)),
    ]


@pytest.mark.parametrize("evidence", ["few people", "rare claims that taper off"])
def test_weak_evidence_cuts_nothing(tmp_path, evidence):
    enrolment, *claims = population(3, n_people=60 if evidence == "few people" else 300)
    if evidence != "few people":
        rng = random.Random(0)
        claims = [
            [row for row in table if rng.random() < min(row[1] - FIRST, LAST - row[1]).days / 5000]
            for table in claims
        ]
    enrolment = [(person, "2010-01-01", "2030-12-31") for person, *_ in enrolment]
    folder = observed(delivery(tmp_path, enrolment, *claims))
    assert rows(folder, SPAN) == [("2010-01-01", "2030-12-31")]


def test_the_study_can_set_the_window(tmp_path):
    enrolment, *claims = population(4)
    window = {"data_from": "2015-01-01", "data_to": "2018-12-31"}
    folder = delivery(tmp_path, widened(enrolment, random.Random(0)), *claims, **window)
    assert rows(observed(folder), SPAN) == [tuple(window.values())]


def test_claims_that_never_overlap_stop_the_run(tmp_path):
    enrolment, visits, fills = population(5)
    visits = [visit for visit in visits if visit[1].year == 2016]
    fills = [fill for fill in fills if fill[1].year == 2018]
    with pytest.raises(ReindicateError, match="the data begin on 2018-01-01 but end on 2016-12-31"):
        observed(delivery(tmp_path, enrolment, visits, fills))
