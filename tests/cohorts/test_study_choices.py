"""Naming drugs, studying everyone, call-outs and the sampling of comparators."""

from dataclasses import replace

import duckdb
import pytest

from reindicate.study import Study
from tests.cohorts.population import DISEASE, HBA1C, Person, build, random_people, rows, study_with

PEOPLE = random_people(0)
EVERY_LEVEL = ["ingredient", "class", "combination"]


def ask(query, people=PEOPLE, **sections):
    with build(people, study_with(**sections)) as connection:
        return rows(connection, query)


@pytest.mark.parametrize(
    ("candidates", "tried"),
    [
        ({"only": ["ALPHAINE", "delta"]}, {"Alphaine", "Deltaine"}),
        ({"only": ["c10"]}, {"Alphaine", "Betaine", "Gammaine"}),
        (
            {"only": ["statins"], "levels": ["ingredient", "class"]},
            {"Alphaine", "Betaine", "Statins"},
        ),
        ({"only": ["Deltaine + alpha"], "levels": EVERY_LEVEL}, {"Alphaine + Deltaine"}),
    ],
)
def test_only_chooses_what_is_tried_but_not_the_pool(candidates, tried):
    found = ask("select drug_name, level, is_tried from exposures", candidates=candidates)
    assert {name for name, _, is_tried in found if is_tried} == tried
    assert [level for _, level, _ in found].count("ingredient") == 6


@pytest.mark.parametrize(
    ("section", "key"),
    [("candidates", "only"), ("eligibility", "exclude_drugs"), ("comparator", "exclude")],
)
def test_an_unknown_drug_stops_the_build(section, key):
    message = f"study.yml: {section}.{key}: no drug .* 'alfaine'.*closest is 'Alphaine'"
    with pytest.raises(duckdb.Error, match=message):
        ask("select 1", **{section: {key: ["beta", "alfaine"]}})


def test_an_exclusion_reaches_every_class_of_an_ingredient():
    query = "select distinct drug_id from trial_comparators join exposures using (exposure_id)"
    found = ask(query, comparator={"exclude": ["S01", "C07"]})
    assert {drug for (drug,) in found} == {"alpha", "beta", "plain"}


@pytest.mark.parametrize(("level", "expected"), [(1, 4), (2, 2), (4, 1)])
def test_same_class_follows_atc_level(level, expected):
    comparator = {"strategies": ["same_class"], "atc_level": level}
    found = ask("from trial_comparators", comparator=comparator, candidates={"only": ["alpha"]})
    assert len(found) == expected


def test_a_control_is_withheld_from_all_that_holds_an_excepted_drug():
    found = ask(
        """select drug_id, outcome from control_exclusions
        join exposures using (exposure_id) join outcome_definitions using (outcome_id)""",
        negative_controls=[{"name": "earwax", "icd9": ["380.4"], "except_drugs": ["alpha"]}],
        candidates={"levels": ["ingredient", "class"]},
    )
    assert sorted(found) == [("C10AA", "earwax"), ("alpha", "earwax")]


def test_settings_without_effect_are_called_out():
    found = ask(
        "select name, n_people, problem from cohort_code_set_matches",
        outcomes=[
            {"name": "absent", "icd10": ["I50"]},
            {"name": "unconfirmed", "icd9": ["428"], "min_claims": 50},
        ],
        negative_controls=[{"name": "earwax", "icd9": ["380.4"], "except_drugs": ["nothing"]}],
        candidates={"only": ["alpha"], "min_users": 1000},
    )
    assert {name: problem.split(":")[0] for name, _, problem in found if problem} == {
        "absent": "matches nobody",
        "unconfirmed": "has no events under its setting, position and min_claims",
        "nothing": "matches no drug in the vocabulary",
        "alpha": "is not tried",
    }
    n_diagnosed = sum(any(code == DISEASE for _, code, _ in p.claims) for p in PEOPLE)
    assert ("heart disease", n_diagnosed, None) in found


def test_a_tried_drug_without_a_class_is_called_out():
    found = ask("select name from cohort_code_set_matches where problem like 'has no ATC class%'")
    assert found == [("Plainine",)]


@pytest.mark.parametrize("disease", ["everyone", {"name": "Everyone", "icd9": []}])
def test_a_study_of_everyone_needs_no_diagnosis(disease):
    people = [Person(n, periods=[(0, 50)], fills=[(9 + n, "alpha", 5, True)]) for n in range(2)]
    query = "select person_id from index_dates"
    assert ask(query, people, disease=disease, candidates={"min_users": 1}) == [(1,)]


def test_the_profile_counts_everyone_once_in_each_series():
    found = ask("""select sum(n_people) = (select count(*) from disease_cohort) from cohort_profile
        where panel != 'years_to_outcome' group by panel, if(panel like 'age%', '', series)""")
    assert found == [(True,)] * 4


def test_comparators_are_sampled_by_seed_and_not_by_order():
    people = [
        Person(n, periods=[(0, 50)], fills=[(20, "beta" if n >= 50 else "alpha", 5, True)])
        for n in range(25_050)
    ]
    query = """select person_id from trial_members join index_dates using (index_id)
        where trial_id = 0 and not is_user order by all"""
    sample = ask(query, people, disease="everyone")
    assert len(sample) == pytest.approx(10_000, rel=0.03)
    assert sample == ask(query, people[::-1], disease="everyone")
    other_seed = ask(query, people, disease="everyone", analysis={"seed": 1})
    assert len(set(sample) & set(other_seed)) == pytest.approx(4_000, rel=0.1)


@pytest.mark.parametrize(("grace", "end"), [(5, (15, "death")), (4, (10, "disenrolled"))])
def test_a_death_soon_after_enrolment_competes(grace, end):
    people = [
        Person(0, periods=[(0, 30)], fills=[(20, "alpha", 5, True)], death=35),
        Person(1, periods=[(0, 60)]),
    ]
    study = study_with(
        disease="everyone", candidates={"min_users": 1}, source={"death_grace_days": grace}
    )
    with build(people, study) as connection:
        assert rows(connection, "select follow_up_days, follow_up_end from index_dates") == [end]


def test_the_built_in_controls_are_the_default_and_give_way():
    def names(**sections):
        return [control.name for control in Study(name="x", **sections).negative_controls]

    assert "presbyopia" in names()
    assert len(names(outcomes=[{"name": "presbyopia", "icd9": ["367.4"]}])) == len(names()) - 1
    assert names(negative_controls=[]) == names(design={"protocol": "liu2021"}) == []


def test_a_group_stands_wherever_a_drug_is_named():
    groups = {"Ours": ["Alphaine", "plain"], "theirs": "C07AB", "rest": ["gamma"]}
    study = study_with(
        candidates={"groups": groups, "only": ["ours"]},
        comparator={"strategies": ["named"], "drugs": ["Theirs"]},
        eligibility={"exclude_drugs": ["rest"]},
    )
    with build(random_people(0), study) as connection:
        tried = "select level, drug_name from exposures where is_tried"
        assert rows(connection, tried) == [("group", "Ours")]
        compared = "from trial_comparators join exposures using (exposure_id) where trial_id = 0"
        assert rows(connection, f"select drug_id {compared} order by 1") == [("delta",), ("omega",)]
        lost = "select n_lost > 0 from cohort_attrition where rule = 'No excluded drug'"
        assert rows(connection, f"{lost} and unit = 'groups'") == [(False,)]
        assert rows(connection, f"{lost} and unit = 'people'") == [(True,)]


def test_each_rule_and_each_prior_outcome_is_a_line_of_attrition():
    disease = {"name": "heart disease", "icd9": ["414"]}
    study = study_with(
        outcomes=[disease, disease | {"name": "another episode", "prior": "allow"}],
        eligibility={
            "sex": "male",
            "require": [{"name": "alpha", "drugs": "alpha", "window": [-20, -1]}],
            "exclude_conditions": [{"name": "diabetes", "icd9": "250"}],
        },
    )
    with build(random_people(0), study) as connection:
        lines = "select rule, n_lost, n_remaining from cohort_attrition where unit like 'index%'"
        lost = {rule: counts for rule, *counts in rows(connection, lines)}
        problems = dict(
            rows(connection, "select (role, name), problem from cohort_code_set_matches")
        )
        [(n_index_dates,)] = rows(connection, "select count(*) from index_dates")
    for rule in ("Male", "With alpha on days -20 to -1", "No diabetes by the index date"):
        assert min(lost[rule]) > 0
    assert lost["No prior heart disease"] == [n_index_dates, 0]
    assert "No prior another episode" not in lost
    assert "set `prior: allow`" in problems["outcome", "heart disease"]
    assert problems["outcome", "another episode"] is None


def test_a_covariate_that_holds_the_started_drug_does_not_give_it_away():
    study = study_with(covariates=[{"name": "statins", "drugs": ["C10AA"]}])
    people = random_people(0)
    with build(people, study) as connection:
        marked = rows(
            connection,
            """
            select person_id, index_date - date '2020-01-01', bool_or(domain = 'custom') is true
            from index_dates left join covariates using (index_id, person_id)
            left join covariate_definitions using (covariate_id)
            where drug_id = 'alpha' group by all
            """,
        )
    fills = {person.person_id: person.fills for person in people}
    for person, index_day, has_covariate in marked:
        earlier = [drug for day, drug, _, systemic in fills[person] if systemic and day < index_day]
        assert has_covariate == bool({"alpha", "beta"} & set(earlier))
    assert {has_covariate for *_, has_covariate in marked} == {True, False}


@pytest.mark.parametrize(("typed", "matches"), [("33510-33536", True), ("3352F-3354F", False)])
def test_a_range_of_cpt_codes_keeps_to_its_category(typed, matches):
    study = study_with(outcomes=[{"name": "x", "procedures": [typed]}])
    with build(random_people(0, 30), study) as connection:
        found = rows(connection, "select 1 from code_set_members where domain = 'procedure'")
    assert bool(found) == matches


def test_excluded_covariates_are_left_out():
    left_out = [{"icd9": "250"}, {"drugs": "omega"}, {"measurement": {"loinc": HBA1C}}]
    recorded = (
        "select distinct code from covariates join covariate_definitions using (covariate_id)"
    )
    codes = []
    for analysis in ({}, {"exclude_covariates": left_out}):
        with build(random_people(0), study_with(analysis=analysis)) as connection:
            codes.append({code.partition(":%")[0] for (code,) in rows(connection, recorded)})
    assert codes[0] - codes[1] == {"25000", "omega", "test"}


@pytest.mark.parametrize(
    ("outcome", "message"),
    [
        ({"death": True}, "asks for deaths, and the source records none"),
        ({"measurement": {"loinc": HBA1C, "above": 53, "unit": "mmol/mol"}}, "results are in %"),
        ({"drugs": ["alfa"]}, "x: drugs: no drug in the vocabulary is called 'alfa'"),
    ],
)
def test_asking_for_what_the_source_lacks_is_an_error(outcome, message):
    people = [replace(person, death=None) for person in random_people(0, 30)]
    with pytest.raises(duckdb.Error, match=message):
        build(people, study_with(outcomes=[{"name": "x"} | outcome]))
