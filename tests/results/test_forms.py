"""What a form's answers make of a study, and what Prefect is told of an error."""

import pytest

from reindicate.errors import ReindicateError
from reindicate.study import StudyFolder, parse_study
from reindicate_flows.launch import redacting_errors
from reindicate_flows.server.answers import answer
from reindicate_flows.server.catalog import SECTIONS
from reindicate_flows.server.forms import Form

FORM = Form(SECTIONS)
STUDY = parse_study(
    {
        "name": "study",
        "disease": {"name": "CAD", "icd10": ["I25"], "file": "cad.csv"},
        "outcomes": [{"name": "failure", "icd10": ["I50"], "lag_days": 30}],
        "candidates": {"min_users": 244, "only": ["aspirin"]},
        "design": {"baseline_days": 100},
    }
)


@pytest.mark.parametrize(
    "answers",
    [
        {},
        FORM.prefilled(STUDY),
        {"candidates": {"min_users": None, "more": None}, "design": {"more": {}}, "disease": None},
        {"outcomes": [{"name": "failure"}], "disease": {"name": "CAD", "file": ""}},
        {"outcomes": [{"name": "failure", "measurement": {"loinc": []}, "cohort": {"id": None}}]},
        {"publish": {"min_cell_count": 0}, "source": {"path": "elsewhere"}},
    ],
)
def test_blanks_and_other_sections_change_nothing(answers):
    answered = answer(FORM, STUDY, answers)
    assert (answered.study.model_dump(), answered.changes) == (STUDY.model_dump(), {})


def test_every_change_is_listed_and_a_new_disease_inherits_no_codes():
    answers = {
        "candidates": {"only": []},
        "design": {"more": {"gap_days": 60}},
        "disease": {"name": "asthma", "icd10": ["J45"]},
    }
    assert answer(FORM, STUDY, answers).changes == {
        "candidates.only": 'from ["aspirin"] to nothing',
        "design.gap_days": "from 30 to 60",
        "disease.name": 'from "CAD" to "asthma"',
        "disease.icd10": 'from ["I25"] to ["J45"]',
        "disease.file": 'from "cad.csv" to nothing',
    }


def test_an_error_is_blamed_on_where_its_setting_came_from():
    answered = answer(FORM, STUDY, {"comparator": {"more": {"exclude": ["x"]}}})
    assert answered.in_terms_of_form("study.yml: comparator.exclude: ?").startswith("The form: ")
    assert answered.in_terms_of_form("study.yml: candidates.only: ?").startswith("study.yml: ")
    one_drug = answer(Form(SECTIONS, asks_for_drug=True), STUDY, {"drug": "x"})
    reworded = one_drug.in_terms_of_form("study.yml: candidates.only: correct it or remove it")
    assert reworded == "The form: Drug: correct it"
    with pytest.raises(ReindicateError, match=r"^The form: outcome 'failure' can never occur"):
        answer(FORM, STUDY, {"design": {"follow_up_days": 10}})
    with pytest.raises(ReindicateError, match=r"^The form: Drug: name one ingredient"):
        answer(Form(SECTIONS, asks_for_drug=True), STUDY, {"drug": " "})


def test_a_definitions_name_is_its_first_field():
    definitions = FORM.schema(STUDY)["definitions"]
    for kind in ("Disease", "Outcome"):
        assert definitions[kind]["properties"]["name"]["position"] == 0


def test_a_form_names_no_new_file():
    with pytest.raises(ReindicateError, match="cannot name a new file"):
        answer(FORM, STUDY, {"outcomes": [{"name": "x", "file": "claims/demo.csv"}]})


def test_an_unexpected_error_reaches_prefect_without_its_text(tmp_path):
    folder = StudyFolder.of(tmp_path)
    with pytest.raises(ReindicateError, match="unexpected ValueError") as raised:
        redacting_errors(lambda: int("patient 4711"), folder)
    assert "4711" not in str(raised.value)
    assert raised.value.__context__ is None
    assert "4711" in (folder.private("logs") / "error.log").read_text()
