"""The cohort models against plain Python, on random people whose days often coincide."""

from collections import defaultdict

import pytest

from reindicate.protocols.trials import record_loading
from reindicate.protocols.trials.loading import load_cohorts
from tests.cohorts.plain_protocol import PlainProtocol
from tests.cohorts.population import BYPASS, DAY_ZERO, HBA1C, build, random_people, rows, study_with

EVERY_LEVEL = {"levels": ["ingredient", "class", "combination"], "max_combinations": 6}
EVERY_STRATEGY = {"strategies": ["pooled", "same_class", "named"], "drugs": ["alpha", "delta"]}
STRICT_OUTCOME = {"name": "failure", "icd9": ["428"], "setting": "inpatient", "lag_days": 5}
CONFIRMED_OUTCOME = {"name": "failure", "icd9": ["428"], "min_claims": 2, "lag_days": 2}
GROUPS = {"ours": ["alpha", "plain"], "others": ["beta", "delta", "omega"]}


def result_above(limit):
    return {"measurement": {"loinc": [HBA1C], "above": limit}}


COMPOSITE_OUTCOME = {
    "name": "composite",
    "setting": "inpatient",
    "any_of": [
        {"icd9": ["428"], "position": "primary"},
        {"procedures": [BYPASS]},
        {**result_above(6), "min_claims": 2, "max_days_apart": 8},
        {"death": True},
    ],
}
STUDIES = {
    "defaults": ({}, {}),
    "every level and strategy": (
        {"candidates": EVERY_LEVEL, "comparator": EVERY_STRATEGY, "outcomes": [CONFIRMED_OUTCOME]},
        {},
    ),
    "every limit": (
        {
            "eligibility": {
                "min_age": 62,
                "max_age": 69,
                "index_from": "2020-01-15",
                "index_to": "2020-02-09",
                "exclude_conditions": [{"name": "kidney disease", "icd9": ["585"]}],
                "exclude_drugs": ["omega"],
            },
            "outcomes": [STRICT_OUTCOME],
            "candidates": {"min_users": 40},
            "comparator": {"exclude": ["beta"]},
        },
        {"excluded_drug": "omega"},
    ),
    "a washout and groups": (
        {
            "design": {"washout_days": 4, "gap_days": 2},
            "candidates": EVERY_LEVEL | {"groups": GROUPS},
            "comparator": EVERY_STRATEGY | {"drugs": ["others"]},
            "outcomes": [COMPOSITE_OUTCOME | {"prior": "allow"}],
        },
        {},
    ),
    "events of every kind": (
        {
            "disease": {"any_of": [{"icd9": ["250", "585"]}, {"drugs": ["ours"]}], "min_claims": 2},
            "candidates": {"groups": GROUPS},
            "eligibility": {
                "sex": "female",
                "require": [{"name": "tested", **result_above(0), "window": [-25, -1]}],
                "exclude_conditions": [{"name": "x", "procedures": [BYPASS], "window": [-9, 0]}],
            },
            "outcomes": [COMPOSITE_OUTCOME],
        },
        {},
    ),
    "liu2021": ({"design": {"protocol": "liu2021"}}, {}),
    "liu2021 at every level": (
        {
            "design": {"protocol": "liu2021"},
            "candidates": EVERY_LEVEL | {"min_users": 2},
            "comparator": EVERY_STRATEGY,
            "outcomes": [CONFIRMED_OUTCOME],
        },
        {},
    ),
}


@pytest.fixture(scope="module", params=STUDIES)
def built(request):
    sections, exclusions = STUDIES[request.param]
    people, study = random_people(list(STUDIES).index(request.param), 600), study_with(**sections)
    with build(people, study) as connection:
        yield connection, PlainProtocol(people, study, **exclusions)


def index_dates(connection, plain, columns):
    found = rows(connection, f"select person_id, drug_id, index_date, {columns}")
    assert len(found) > 100
    for person_id, drug, index_date, *values in found:
        yield plain.people[person_id], drug, (index_date - DAY_ZERO).days, *values


def test_tried_drugs_and_their_index_dates(built):
    connection, plain = built
    found = defaultdict(list)
    for person, drug, day, _ in index_dates(connection, plain, "1 from index_dates"):
        found[drug].append((person.person_id, day))
    tried = rows(connection, "select drug_id, level from exposures where is_tried")
    assert {drug for drug, _ in tried} == plain.tried
    assert {level for _, level in tried} - {"group"} == set(plain.study.candidates.levels)
    assert found.keys() >= plain.tried | plain.common
    assert found == {drug: sorted(plain.starts[drug].items()) for drug in found}


def test_follow_up_and_outcomes(built):
    connection, plain = built
    query = """follow_up_days, is_prior, event_day
        from index_dates left join outcomes using (index_id, person_id)"""
    n_events = 0
    for person, _, day, follow_up, is_prior, event_day in index_dates(connection, plain, query):
        outcome = "prior" if is_prior else event_day
        assert (follow_up, outcome) == (
            plain.follow_up_days(person, day),
            plain.outcome(person, day),
        )
        n_events += isinstance(outcome, int)
    assert n_events > 0


def test_covariates(built):
    connection, plain = built
    query = """map(list(code), list(days_since)) from index_dates
        join covariates using (index_id, person_id) join covariate_definitions using (covariate_id)
        group by all"""
    levels = rows(connection, "select code, lowest_value from result_levels")
    assert len(levels) > 5
    for person, drug, day, covariates in index_dates(connection, plain, query):
        assert covariates == plain.covariates(person, day, plain.members[drug], levels)


def test_loading_gives_what_the_views_hold(built, monkeypatch):
    connection, _ = built
    tables = rows(connection, "show tables")
    connection.execute("create schema cohorts")
    for (name,) in tables:
        connection.execute(f"create view cohorts.{name} as from main.{name}")
    monkeypatch.setattr(record_loading, "INDEX_DATES_PER_READ", 150)
    monkeypatch.setattr(record_loading, "INDEX_DATES_PER_BLOCK", 40)
    cohorts = load_cohorts(connection)
    seen = cohorts.baseline.last_seen().tocoo()
    query = "select index_id, covariate_id, days_since + 1 from covariates order by all"
    assert list(zip(*seen.coords, seen.data, strict=True)) == rows(connection, query)

    query = """
        with people as (
            select person_id, row_number() over (order by person_id) - 1 as person
            from index_dates group by person_id
        )
        select person, event_date - date '1970-01-01' as day, covariate_id
        from covariate_events join people using (person_id)
        join covariate_definitions using (covariate_id)
        qualify domain != 'ingredient' or coalesce(
            day - lag(day) over (partition by person, covariate_id order by day) > 120, true)
        order by all"""
    loaded = [
        (person, stream.day[visit], code)
        for stream in (cohorts.histories.diagnoses, cohorts.histories.prescriptions)
        for person in range(cohorts.person.max() + 1)
        for visit in range(*stream.visit_offsets[person : person + 2])
        for code in stream.codes[slice(*stream.code_offsets[visit : visit + 2])]
    ]
    assert sorted(loaded) == rows(connection, query)


def test_trial_arms(built):
    connection, plain = built
    members = defaultdict(list)
    query = """select trial_id, is_user, person_id, drug_id, days_on_treatment
        from trial_members join index_dates using (index_id)"""
    for trial_id, is_user, *member in rows(connection, query):
        members[trial_id, is_user].append(tuple(member))
    trials = rows(
        connection,
        """select trial_id, drug_id, comparator, trials.n_users, n_eligible_comparators
        from trials join exposures using (exposure_id)""",
    )
    assert {(drug, strategy) for _, drug, strategy, *_ in trials} >= {
        (drug, strategy) for drug in plain.tried for strategy in plain.study.comparator.strategies
    }
    for trial_id, drug, strategy, n_users, n_comparators in trials:
        users, comparators = plain.trial(drug, strategy)
        assert sorted(members[trial_id, True]) == sorted(users), (drug, strategy)
        assert sorted(members[trial_id, False]) == sorted(comparators), (drug, strategy)
        assert (n_users, n_comparators) == (len(users), len(comparators))


def test_attrition_accounts_for_everyone(built):
    connection, _ = built
    ingredients = "from index_dates where level = 'ingredient'"
    for unit, at_first, at_last in [
        ("people", "count(*) from person", f"count(distinct person_id) {ingredients}"),
        (
            "index_dates",
            """count(distinct (person_id, ingredient_id))
            from fills join ingredients_taken using (code_id)
            semi join disease_cohort using (person_id) where is_systemic""",
            f"count(*) {ingredients}",
        ),
        (
            "drugs",
            "count(*) from ingredient",
            "count(*) from exposures where is_tried and level = 'ingredient'",
        ),
    ]:
        steps = rows(
            connection,
            f"select n_remaining, n_lost from cohort_attrition where unit = '{unit}' order by step",
        )
        [(remaining,)] = rows(connection, f"select {at_first}")
        for n_remaining, n_lost in steps:
            remaining -= n_lost
            assert n_remaining == remaining
        assert [(remaining,)] == rows(connection, f"select {at_last}")
