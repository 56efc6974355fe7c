import json
from dataclasses import replace
from pathlib import Path

import pytest

from reindicate.errors import ReindicateError
from reindicate.study import StudyFolder
from reindicate.study.code_items import Item
from reindicate.study.code_lists import code_set_items
from reindicate.study.code_sets import CodeSet
from tests.cohorts.population import study_with
from tests.files.workbooks import workbook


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
        ({"disease": {"any_of": [{"setting": "inpatient"}]}}, "entry of any_of with no codes"),
        ({"disease": {"procedures": ["stent"]}}, "not a procedure code"),
        ({"disease": {"measurement": {"loinc": ["45484"]}}}, "not a LOINC code"),
        ({"disease": {"measurement": {"above": 9}}}, "names no test"),
        (
            {"eligibility": {"require": {"name": "x", "drugs": "a", "window": [0, 30]}}},
            "ends after the index date",
        ),
        ({"design": {"washout_days": 3}}, "washout_days is below gap_days"),
        ({"design": {"washout_days": 9, "protocol": "liu2021"}}, "studies first ever fills"),
        ({"candidates": {"groups": {"g": ["a"]}, "only": ["g + b"]}}, "has a group"),
        ({"eligibility": {"min_age": 70, "max_age": 60}}, "min_age is above max_age"),
        ({"comparator": {"strategies": ["named"]}}, "has no comparators"),
        ({"comparator": {"drugs": ["alpha"]}}, "would be ignored"),
        ({"eligibility": {"index_from": "20131200"}}, "index_from: 20131200 is a number"),
        (
            {"desing": {}, "design": {"gap": 1}, "outcomes": [{"name": "x", "icd": "I50"}]},
            r"outcomes\[1\]: unknown key 'icd'.*design: unknown key 'gap'.*did you mean 'design'",
        ),
        ({"candidates": {"only": ["alpha + beta"]}}, "add `combination` to levels"),
    ],
)
def test_a_mistake_gets_one_line(sections, message):
    with pytest.raises(ReindicateError, match=f"^study.yml: .*{message}[^\n]*$"):
        study_with(**sections)


def test_codes_may_be_listed_without_brackets():
    assert CodeSet(name="x", icd9="410, 411.1").icd9 == ["410", "411.1"]


def items_of(tmp_path, name, content):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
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
        ("codes.csv", "code,system\n123,drg\n", "unknown system 'drg'"),
        ("codes.csv", "code,code_type\n280,DRG\n", "unknown system 'DRG'"),
        ("codes.csv", "code,exclude\nI50,perhaps\n", "exclude 'perhaps' is not understood"),
        ("codes.csv", "code,system\n100,CPT\n", "not a procedure code of CPT4 or HCPCS"),
        ("codes.csv", "term,system\nI50,icd10\n", "has no column code"),
        ("codes.csv", "code,system\nI50,omop\n", "not a concept id"),
        ("codes.csv", "code,system\n", "includes no codes"),
        ("set.json", "[1]", "not an ATLAS concept set"),
        ("set.json", '{"items": [', "not an ATLAS concept set"),
    ],
)
def test_a_bad_file_is_named_with_the_cause(tmp_path, name, content, message):
    with pytest.raises(ReindicateError, match=f"{name}: .*{message}"):
        items_of(tmp_path, name, content)


def procedure(vocabulary, first, last=None):
    return Item(first_code=first, last_code=last or first, vocabulary=vocabulary)


ASTHMA = Item(10, "J45", "J45")
EXERCISE_INDUCED = Item(10, "J4599", "J4599", is_excluded=True)
VSAC = "Value Set Name,Asthma\nCode System,ICD10CM\n\nCode,Description,Code System\n"
TABLES = {
    "exclude": ("code,exclude\nJ45,\nJ45.99,Yes\n", [ASTHMA, EXERCISE_INDUCED]),
    "include": ("code,Include\nJ45,1\nJ45.99,0\n", [ASTHMA, EXERCISE_INDUCED]),
    "code type": (
        "code,Code Type\nJ45,ICD-10-CM\n94010-94070,CPT\nJ7613,HCPCS\n93.94,ICD-9 procedure\n",
        [
            ASTHMA,
            procedure("CPT4", "94010", "94070"),
            procedure("HCPCS", "J7613"),
            procedure("ICD9Proc", "9394"),
        ],
    ),
    "type": (
        "code,system,type\nJ45,icd10,primary\n9394,icd9,px\n5A09,icd10,Procedure\n",
        [ASTHMA, procedure("ICD9Proc", "9394"), procedure("ICD10PCS", "5A09")],
    ),
    "VSAC": (
        VSAC + "J45,a,ICD10CM\nV17.5,b,ICD9CM\n195967001,c,SNOMEDCT\n",
        [
            ASTHMA,
            Item(9, "V175", "V175"),
            replace(procedure("SNOMED", "195967001"), includes_descendants=False),
        ],
    ),
    "ATLAS": (
        "Name,Concept ID,Concept Code,Vocabulary,Exclude,Descendants\n"
        "a,317009,195967001,SNOMED,false,true\na,5,J45.99,ICD10CM,true,true\na,6,H33,Read,,false\n",
        [Item(concept_id=317009), EXERCISE_INDUCED, Item(concept_id=6, includes_descendants=False)],
    ),
}


@pytest.mark.parametrize(("text", "items"), TABLES.values(), ids=TABLES)
def test_exported_tables_as_csv_and_as_workbooks(tmp_path, text, items):
    assert items_of(tmp_path, "codes.csv", text) == items
    sheets = {"About": "Value Set Name,Asthma\n", "Codes": text, "Unused": ""}
    assert items_of(tmp_path, "codes.xlsx", workbook(sheets)) == items


def test_codes_on_two_sheets_are_not_read_by_half(tmp_path):
    with pytest.raises(ReindicateError, match="has 2 sheets"):
        items_of(tmp_path, "codes.xlsx", workbook({"9": "code\n493\n", "10": "code\nJ45\n"}))


def test_the_home_of_an_unknown_user_is_named(tmp_path):
    with pytest.raises(ReindicateError, match=r"^~nobody-here/a\.csv: .*home folder"):
        StudyFolder.of(tmp_path).resolve(Path("~nobody-here/a.csv"))
