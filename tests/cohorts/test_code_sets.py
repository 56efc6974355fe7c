import json

import pytest

from reindicate.errors import ReindicateError
from reindicate.study import StudyFolder
from reindicate.study.code_lists import Item, code_set_items
from reindicate.study.code_sets import CodeSet
from tests.cohorts.population import study_with


@pytest.mark.parametrize(
    ("sections", "message"),
    [
        ({"disease": {"icd9": ["42"]}}, r"disease.icd9\[1\]: '42' is not an ICD-9 code.*042"),
        ({"disease": {"icd9": ["410", "I50"]}}, r"icd9\[2\]: 'I50' is not an ICD-9"),
        ({"disease": {"icd9": ["41.01"]}}, "not an ICD-9 code"),
        ({"disease": {"icd9": ["410-14"]}}, "not an ICD-9 code"),
        ({"disease": {"icd9": ["414-410"]}}, "runs backwards"),
        ({"disease": {"icd10": ["428"]}}, "not an ICD-10 code"),
        ({"disease": {"icd9": []}}, "has no codes"),
        ({"disease": "asthma"}, "'asthma' has no codes.*everyone"),
        ({"outcomes": [{"name": "everyone"}]}, r"outcomes\[1\]: 'everyone' has no codes"),
        ({"eligibility": {"min_age": 70, "max_age": 60}}, "min_age is above max_age"),
        ({"comparator": {"strategies": ["named"]}}, "has no comparators"),
        ({"comparator": {"drugs": ["alpha"]}}, "would be ignored"),
        ({"candidates": {"only": ["alpha + beta"]}}, "add `combination` to levels"),
    ],
)
def test_a_mistake_gets_one_line(sections, message):
    with pytest.raises(ReindicateError, match=f"^study.yml: .*{message}[^\n]*$"):
        study_with(**sections)


def test_codes_may_be_listed_without_brackets():
    assert CodeSet(name="x", icd9="410, 411.1").icd9 == ["410", "411.1"]


def items_of(tmp_path, name, content):
    (tmp_path / name).write_bytes(content.encode())
    return code_set_items(CodeSet(name="x", file=name), StudyFolder.of(tmp_path))


@pytest.mark.parametrize(
    "content",
    [
        "code,system\n042,icd9\nI20-I25,icd10\n80180,omop\n",
        "\ufeffName; Vocabulary_ID ;CODE\r\nx;ICD9CM;042\r\n\r\ny;; i20-i25\r\nz;OMOP;80180\r\n",
    ],
)
def test_a_table_of_codes(tmp_path, content):
    assert items_of(tmp_path, "codes.csv", content) == [
        Item(9, "042", "042"),
        Item(10, "I20", "I25"),
        Item(concept_id=80180),
    ]


@pytest.mark.parametrize("wrapped", [False, True])
def test_an_atlas_export_keeps_its_flags(tmp_path, wrapped):
    source_concept = {"CONCEPT_ID": 3, "VOCABULARY_ID": "ICD10CM", "CONCEPT_CODE": "I50.9"}
    expression = {
        "items": [
            {"concept": {"CONCEPT_ID": 1, "VOCABULARY_ID": "SNOMED"}, "includeDescendants": True},
            {"concept": {"CONCEPT_ID": 2}, "isExcluded": True, "includeDescendants": False},
            {"concept": source_concept},
        ]
    }
    content = "\ufeff" + json.dumps({"expression": expression} if wrapped else expression)
    assert items_of(tmp_path, "set.json", content) == [
        Item(concept_id=1),
        Item(concept_id=2, includes_descendants=False, is_excluded=True),
        Item(10, "I509", "I509", includes_descendants=False),
    ]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("codes.csv", "code\nE8300\n", "both ICD versions"),
        ("codes.csv", "code,system\n42,icd9\n", "leading zeros"),
        ("codes.csv", "code,system\n123,snomed\n", "unknown system 'snomed'"),
        ("codes.csv", "code,system\nI50,omop\n", "not a concept id"),
        ("codes.csv", "code,system\n", "includes no codes"),
        ("set.json", "[1]", "not an ATLAS concept set"),
        ("set.json", '{"items": [', "not an ATLAS concept set"),
    ],
)
def test_a_bad_file_is_named_with_the_cause(tmp_path, name, content, message):
    with pytest.raises(ReindicateError, match=f"{name}: .*{message}"):
        items_of(tmp_path, name, content)
