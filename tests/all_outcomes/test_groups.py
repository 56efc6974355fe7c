"""Diagnosis groups in the cohort models, against the same codes as named outcomes."""

import numpy as np
import pytest

from reindicate.errors import ReindicateError
from reindicate.study import parse_study
from reindicate.validation.report_card import require_gradable
from reindicate_flows.server.answers import answer
from reindicate_flows.server.forms import Form
from tests.cohorts.population import (
    CODES,
    DIABETES,
    DISEASE,
    EARWAX,
    STUDY,
    build,
    random_people,
    rows,
    study_with,
)

PEOPLE = random_people(0, 200)
EVENTS = """
    select outcome, index_id, is_prior, event_day, lagged_event_day
    from outcomes join outcome_definitions using (outcome_id)
"""


@pytest.mark.parametrize(
    "rules", [{}, {"lag_days": 5, "min_claims": 2}, {"prior": "allow", "setting": "inpatient"}]
)
def test_a_group_has_the_events_of_a_named_outcome_with_its_codes(rules):
    named = [{"name": code, "icd9": [code]} | rules for code in CODES]
    expected = set(rows(build(PEOPLE, study_with(outcomes=named)), EVENTS))
    found = set(rows(build(PEOPLE, study_with(outcomes=[{"name": "all"} | rules])), EVENTS))
    assert found == expected
    assert len({outcome for outcome, *_ in found}) == len(CODES)


def test_groups_need_enough_events_and_the_disease_is_none_of_them():
    control = {"name": "earwax", "icd9": [EARWAX]}

    def groups(min_events):
        outcomes = [{"name": "all", "min_events": min_events}]
        connection = build(PEOPLE, study_with(outcomes=outcomes, negative_controls=[control]))
        found = rows(connection, "select outcome, left_out_because from group_outcomes")
        return connection, dict(found)

    connection, left_out = groups(1)
    assert {name: why for name, why in left_out.items() if why} == {DISEASE: "is_the_disease"}
    overlaps = "select outcome, unnest(overlapping_controls) from group_outcomes"
    assert list(rows(connection, overlaps)) == [(EARWAX, 1)]
    [(n_people,)] = rows(
        connection,
        "select count(distinct person_id) from outcomes join outcome_definitions using (outcome_id)"
        f" where outcome = '{DIABETES}' and event_day > 0",
    )
    assert groups(n_people)[1][DIABETES] is None
    assert groups(n_people + 1)[1][DIABETES] == "too_few_events"


def test_what_is_coded_just_before_a_drugs_starts_is_its_apparent_indication():
    people, rng = random_people(1, 400), np.random.default_rng(0)
    for person in people:
        person.fills = [fill for fill in person.fills if fill[1] == person.fills[0][1]]
        day, drug, *_ = person.fills[0]
        person.claims = [claim for claim in person.claims if claim[1] != DIABETES]
        if rng.random() < (0.9 if drug == "alpha" else 0.05):
            person.claims.append((day, DIABETES, False))
        # What follows a start may be the drug's doing.
        if drug == "beta":
            person.claims.append((day + 1, DIABETES, False))
    settings = {"disease": "everyone", "design": {"baseline_days": 0}}
    for outcomes in ("all", [{"name": DIABETES, "icd9": ["250"]}]):
        connection = build(people, study_with(outcomes=outcomes, **settings))
        found = rows(connection, "select drug_id, outcome from apparent_indications")
        assert list(found) == [("alpha", DIABETES)]


@pytest.mark.parametrize(
    ("sections", "message"),
    [
        ({"outcomes": ["all", *STUDY["outcomes"]]}, "`all` stands alone"),
        ({"outcomes": "all", "design": {"protocol": "liu2021"}}, "needs the protocol new_user"),
        ({"outcomes": [STUDY["outcomes"][0] | {"min_events": 5}]}, "applies only to `all`"),
        ({"outcomes": "All"}, "a report card plants effects in named outcomes"),
    ],
)
def test_what_cannot_work_is_refused(sections, message):
    with pytest.raises(ReindicateError, match=message):
        require_gradable(parse_study(STUDY | sections))


def test_prefects_form_can_ask_for_all_outcomes():
    form = Form(("outcomes",))
    changed = answer(form, study_with(), {"outcomes": [{"name": "all", "icd10": []}]}).study
    assert changed.has_all_outcomes
    opened = form.schema(changed)["properties"]["outcomes"]["default"]
    assert answer(form, changed, {"outcomes": opened}).changes == {}


def test_an_outcome_with_codes_may_be_named_all():
    assert not study_with(outcomes=[{"name": "ALL", "icd10": ["C91.0"]}]).has_all_outcomes
