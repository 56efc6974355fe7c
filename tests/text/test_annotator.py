import re
import unicodedata

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.bc5cdr import read_gold, score
from reindicate.errors import ReindicateError
from reindicate.evidence.text import Annotator, Lexicon, annotator, load_lexicon

TERMS = [
    ("hf", "Heart Failure", "disorder"),
    ("heart", "heart", "anatomy"),
    ("mi", "myocardial infarction", "disorder"),
    ("ms", "multiple sclerosis", "disorder"),
    ("ms", "MS", "disorder"),
    ("all", "acute lymphoblastic leukemia", "disorder"),
    ("all", "ALL", "disorder"),
    ("t2d", "Diabetes Mellitus, Type 2", "disorder"),
    ("pd", "Parkinson Disease", "disorder"),
    ("meniere", "Ménière disease", "disorder"),
    ("anemia", "anemia", "disorder"),
    ("neuropathy", "neuropathy", "disorder"),
    ("seizure", "Seizures", "disorder"),
    ("fibrosis", "fibrosis", "disorder"),
    ("breast", "Breast Neoplasms", "disorder"),
    ("aspirin", "aspirin", "chemical"),
    ("aspirin", "阿司匹林", "chemical"),
    ("aspirin", "Aggrenox", "chemical"),
    ("dipyridamole", "dipyridamole", "chemical"),
    ("dipyridamole", "Aggrenox", "chemical"),
    ("fu", "fluorouracil", "chemical"),
    ("sodium", "sodium", "chemical"),
    ("dopamine", "dopamine", "chemical"),
    ("receptor", "Receptors, Dopamine", "gene"),
    ("peroxide", "hydrogen peroxide", "chemical"),
    ("lead", "Lead", "chemical"),
    ("tnf", "TNF-alpha", "gene"),
    ("was", "WAS", "gene"),
]


def annotator_of(terms):
    return Annotator(Lexicon.of(pl.DataFrame(terms, ["concept_id", "term", "group"], orient="row")))


def find(finder, *texts):
    documents = pl.DataFrame({"text": texts}, {"text": pl.String}).with_row_index("doc_id")
    return [
        (concept, texts[row][start:end])
        for row, concept, _, start, end in finder.annotate(documents).iter_rows()
    ]


@pytest.fixture(scope="module")
def finder():
    return annotator_of(TERMS)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("HEART FAILURE", [("hf", "HEART FAILURE")]),
        ("heart \t\r\n\xa0failure.", [("hf", "heart \t\r\n\xa0failure")]),
        ("a heart-failure clinic", [("hf", "heart-failure")]),
        ("the heart. Failure came", [("heart", "heart")]),
        ("heartburn, sweetheart, aspirin2", []),
        ("a seizure, two neuropathies", [("seizure", "seizure"), ("neuropathy", "neuropathies")]),
        ("type 2 diabetes mellitus", [("t2d", "type 2 diabetes mellitus")]),
        ("diabetes mellitus (type 2)", [("t2d", "diabetes mellitus (type 2")]),
        ("Parkinson\u2019s disease", [("pd", "Parkinson\u2019s disease")]),
        ("Meniere's disease", [("meniere", "Meniere's disease")]),
        ("anaemia, breast tumours", [("anemia", "anaemia"), ("breast", "breast tumours")]),
        ("\ufb01brosis and TNF-\u03b1", [("fibrosis", "\ufb01brosis"), ("tnf", "TNF-\u03b1")]),
        ("İß😀 as\xadpirin", [("aspirin", "as\xadpirin")]),
        ("服用 阿司匹林", [("aspirin", "阿司匹林")]),
        ("all of it was lead, in 20 ms", []),
        ("children with ALL or MS", [("all", "ALL"), ("ms", "MS")]),
        ("ALL OTHER SYSTEMS: IT WAS FINE", []),
        ("Aggrenox", [("aspirin", "Aggrenox"), ("dipyridamole", "Aggrenox")]),
        (
            "Myocardial infarction (MI). Two MIs, no MILD one",
            [("mi", "Myocardial infarction"), ("mi", "MI"), ("mi", "MIs")],
        ),
        ("5-fluorouracil (5-FU); 5-FU", [("fu", "fluorouracil"), ("fu", "5-FU"), ("fu", "5-FU")]),
        ("mass spectrometry (MS) by MS", []),
        ("aspirin (HR, 0.8). The HR", [("aspirin", "aspirin")]),
        (
            "MI (myocardial infarction); an MI",
            [("mi", "MI"), ("mi", "myocardial infarction"), ("mi", "MI")],
        ),
        ("MS (mass spectrometry) by MS", []),
        ("MS (mild for some years)", [("ms", "MS")]),
        (
            "aspirin sodium, sodium valproate, low sodium",
            [("aspirin", "aspirin"), ("sodium", "sodium")],
        ),
        ("(3-butyl)dopamine, N-acetyl-dopamine, dopamine-3-sulfate", []),
        ("fentanyl-dopamine, H2O2", [("dopamine", "dopamine"), ("peroxide", "H2O2")]),
        ("dopamine receptors", [("receptor", "dopamine receptors")]),
        ("", []),
        (None, []),
    ],
)
def test_reads_terms_as_people_write_them(finder, text, expected):
    assert find(finder, text) == expected


def test_a_chemical_inside_a_protein_is_marked_as_nested(finder):
    documents = pl.DataFrame({"doc_id": [0], "text": ["Dopamine receptors bind dopamine"]})
    found = finder.annotate(documents, nested=True)
    assert found["concept_id", "start", "end", "is_nested"].rows() == [
        ("receptor", 0, 18, False),
        ("dopamine", 0, 8, True),
        ("dopamine", 24, 32, False),
    ]


def test_nothing_carries_from_one_text_to_the_next(finder):
    found = find(finder, "the heart", "failure; myocardial infarction", "(MI)", "MI")
    assert found == [("heart", "heart"), ("mi", "myocardial infarction")]


def test_a_lexicon_in_capitals_matches_ordinary_text():
    finder = annotator_of([("1", "GOUT", "disorder"), ("2", "ASPIRIN", "chemical")])
    assert find(finder, "aspirin for gout") == [("2", "aspirin"), ("1", "gout")]


def test_a_term_beside_an_overlap_that_lost_is_kept():
    terms = ["bone cyst", "cyst pain", "pain"]
    finder = annotator_of([(term, term, "anatomy") for term in terms])
    assert find(finder, "bone cyst pain") == [("bone cyst", "bone cyst"), ("pain", "pain")]


WORDS = st.sampled_from(["bone", "cyst", "pain", "knee"])


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    st.sets(st.lists(WORDS, min_size=1, max_size=3).map(" ".join), min_size=1, max_size=6),
    st.lists(st.tuples(WORDS, st.sampled_from([" ", "  ", "\n", ". ", "x "])), max_size=30),
)
def test_agrees_with_a_regular_expression(terms, pieces):
    text = "".join(word + gap for word, gap in pieces)
    longest_first = (term.replace(" ", r"\s+") for term in sorted(terms, key=len, reverse=True))
    matches = re.findall(rf"\b(?:{'|'.join(longest_first)})\b", text)
    found = find(annotator_of([(term, term, "anatomy") for term in terms]), text)
    assert found == [(" ".join(match.split()), match) for match in matches]


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.lists(st.text(max_size=30), min_size=1, max_size=4), st.sampled_from(["NFC", "NFD"]))
def test_offsets_hold_in_any_unicode(finder, noises, form):
    term = unicodedata.normalize(form, "MÉNIÈRE  disease")
    texts = [f"{noise} . {term} . {noise}" for noise in noises]
    found = [text for concept, text in find(finder, *texts) if concept == "meniere"]
    assert found == [term] * len(texts)


def test_batches_do_not_change_the_result(finder, monkeypatch):
    texts = ["aspirin", "", "é" * 50 + " heart failure", "myocardial infarction (MI) MI"] * 3
    whole = find(finder, *texts)
    monkeypatch.setattr(annotator, "CHARACTERS_AT_ONCE", 20)
    assert find(finder, *texts) == whole
    assert len(whole) == 15


def test_no_documents_give_no_mentions(finder):
    assert find(finder) == []


def test_an_oversized_text_is_refused(finder):
    with pytest.raises(ReindicateError, match="limit is 5,000,000"):
        find(finder, "a" * 5_000_001)


def test_accuracy_on_bc5cdr_abstracts_that_were_not_tuned_on(shared_data):
    documents, gold = read_gold(shared_data, "Development")
    mentions = Annotator(load_lexicon(shared_data / "text/mesh")).annotate(documents, nested=True)
    assert score(mentions, gold, "disorder")[2] >= 0.78
    assert score(mentions, gold, "chemical")[2] >= 0.85
    assert score(mentions.filter(is_nested=False), gold, "chemical")[2] >= 0.82
