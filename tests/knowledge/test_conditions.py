import pytest

from reindicate.evidence.knowledge import load_knowledge
from reindicate.evidence.knowledge.conditions import Condition, match_indications
from reindicate.terminology.icd import CodeRange

USES = """drug,disease,umls_cui,icd9,icd10
a,"Diabetes Mellitus, Type II",C0011860,,
b,Type 1 Diabetes Mellitus,C0011854,,
c,Adult-onset diabetes,C0011860,,
d,Hypertension NOS,,,
e,Pulmonary hypertension,,,
f,Old infarct,,412,
g,,,410-414.99,
h,,,390-459.99,
i,A procedure,,41.2,
j,Angina,,,I20.9
l,Angina,,,
m,Chest pain,,413.9,
n,Chest pain,,786.50,
k,Prevention of Alzheimer's disease,,,
"""


@pytest.fixture(scope="module")
def uses(tmp_path_factory):
    path = tmp_path_factory.mktemp("uses") / "uses.csv"
    path.write_text(USES)
    return load_knowledge([path]).uses


ISCHAEMIC = ((9, CodeRange("410", "414")), (10, CodeRange("I20", "I25")))


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        (Condition("type 2 diabetes"), {"a": "name", "c": "same_concept"}),
        (Condition("T1D", ("C0011854",)), {"b": "id"}),
        (Condition("hypertension"), {"d": "name"}),
        (Condition("dementia", ("Alzheimer disease",)), {"k": "name"}),
        (Condition("CAD", (), ISCHAEMIC), dict.fromkeys("fgjm", "code") | {"l": "same_concept"}),
        (
            Condition("CAD", (), ISCHAEMIC[1:], ((10, CodeRange("I209", "I209")),)),
            {},
        ),
    ],
)
def test_a_condition_matches_its_own_indications_only(uses, condition, expected):
    matched = match_indications(uses, condition).drop_nulls("matched_by")
    assert dict(matched.select("drug_key", "matched_by").rows()) == expected


def test_near_misses_are_marked(uses):
    near = match_indications(uses, Condition("hypertension")).filter("is_near_miss")
    assert near["disease_name"].to_list() == ["Pulmonary hypertension"]
