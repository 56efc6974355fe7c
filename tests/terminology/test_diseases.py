import polars as pl
import pytest

from reindicate.terminology.diseases import DiseaseMatcher

TERMS = {
    "C0011854": ["IDDM"],
    "failure": ["Heart Failure"],
    "chronic": ["Chronic Heart Failure", "umls:C0264716"],
    "diabetes": ["Diabetes Mellitus, Type 2"],
    "tumour": ["Brain Neoplasms"],
    "headache": ["Headache"],
    "anaemia": ["Anemia"],
    "leukaemia": ["Lymphoblastic Leukemia", "ALL"],
    "vague": ["Chronic Disease"],
    "motor": ["Motor Neuron Disease", "ALS (Amyotrophic Lateral Sclerosis)"],
    "one": ["angina"],
    "other": ["Angina"],
    "named": ["Gout"],
    "lists it": ["Arthritis", "gout"],
}


@pytest.fixture(scope="module")
def matcher():
    rows = [(key, term, term == terms[0]) for key, terms in TERMS.items() for term in terms]
    return DiseaseMatcher(pl.DataFrame(rows, ["concept_id", "term", "is_name"], orient="row"))


@pytest.mark.parametrize(
    ("name", "ids", "expected"),
    [
        ("Heart failure", ["umls:c0011854"], [("C0011854", "id")]),
        ("C0264716", [], [("chronic", "id")]),
        ("Failure, cardiac NOS", [], [("failure", "name")]),
        ("type II diabetes", [], [("diabetes", "name")]),
        ("Tumours of the brain", [], [("tumour", "name")]),
        ("HEADACHES", [], [("headache", "name")]),
        ("Anaemias", [], [("anaemia", "name")]),
        ("Gout", [], [("named", "name")]),
        ("severe chronic heart failure", [], [("chronic", "qualified")]),
        ("diastolic heart failure", [], [("failure", "narrower")]),
        ("left chronic heart failure", [], [("chronic", "narrower")]),
        ("Headache syndrome", [], [("headache", "qualified")]),
        ("Anemia associated with heart failure", [], [("anaemia", "narrower")]),
        ("Gout-induced headache", [], [("headache", "narrower")]),
        ("als", [], [("motor", "name")]),
        ("angina", [], []),
        ("chronic disease at all ages", [], []),
        (None, [], []),
    ],
)
def test_a_disease_gets_its_surest_match(matcher, name, ids, expected):
    uses = pl.DataFrame(
        [("key", name, ids)],
        {"disease_key": pl.String, "disease_name": pl.String, "disease_ids": pl.List(pl.String)},
        orient="row",
    )
    assert matcher.link(uses, "narrower").drop("disease_key").rows() == expected
    strict = [row for row in expected if row[1] in ("id", "name")]
    assert matcher.link(uses).drop("disease_key").rows() == strict
