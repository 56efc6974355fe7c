import re

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.negex_kit import f_score, judge_kit
from reindicate.evidence.text.context import add_context
from reindicate_flows.cli import main

# A mention is written <text/expected>: n negated, f family, o other, h historical, y hypothetical.
CASES = [
    "No <fever/n>, <chills/n> or <cough/n>. <Rash/> on the arm.",
    "The patient denies <fever/n>. He has not had <cough/n>.",
    "Denies <fever/n> but has <cough/>.",
    "No <fever/n>, has <cough/>",
    "No <fever/n>; <cough/> persists",
    "She doesn\u2019t have <asthma/n>.",
    "Caf\u00e9 \U0001f600 visit: denies\u00a0<pain/n>. Has <gout/>.",
    "<Pneumonia/n> was ruled out.",
    "<Pneumonia/> was not ruled out.",
    "<Pneumonia/> cannot be excluded.",
    "No change in <asthma/>.",
    "No <change in bowel habit/n>.",
    "Gram-negative <sepsis/>.",
    "He is <pain/n>-free on <naproxen/>.",
    "<HIV/n> negative, <hepatitis/> positive.",
    "<Fever/n>: no\n<Cough/>: yes",
    "<Fever/n>: No  <Cough/>: Yes",
    "Lungs: no <wheezing/n>  Abdomen: <tender/>",
    "Negative for: <fever/n>, <chills/n>",
    "Denies the following symptoms: <fever/n>, <chills/n>",
    "No <fever/n>\n<Asthma/>",
    "No events of\n<PNEUMONIA/n> or\n<edema/n>",
    "No <fever/n>\n- <asthma/>",
    "No 2.5 cm <mass/n> seen by Dr. Lee or <nodule/n>.",
    "<Migraine without aura/> and <asthma/>.",
    "<Cough/> (no <fever/n>) and <rash/>.",
    "No <bleeding/n> (not even occult) or <anemia/n>.",
    "Nothing notable: <cough/>.",
    "Denies:\n- <fever/n>\n- <cough/n>\n\nHas <gout/>.",
    "Her mother has <diabetes/f>, and the patient has <asthma/>.",
    "Mother reports that the child has <fever/>.",
    "His wife has <influenza/o>.",
    "<Stroke/f> in her maternal aunt.",
    "<Stroke/f> (father), <gout/>.",
    "No family history of <cancer/nfh>.",
    "FAMILY HISTORY\n\n<Gout/fh>.\n<STROKE/fh>\n\nTakes <aspirin/>.",
    "Family history:\nFather: deceased. <Stroke/fh>.\nSocial habits: <smoking/>",
    "FH: <gout/fh>. PMH: <asthma/h>. Plan: <aspirin/>",
    "History of <stroke/h>, presents with <cough/>.",
    "History of present illness: <cough/>",
    "A three-day history of <cough/>.",
    "<Stroke/h> ten years ago.",
    "Take <aspirin/> and return if <fever/y> develops.",
    "Allergies: <penicillin/y>\nMedications: <aspirin/>",
]
MARKUP = re.compile(r"<([^/]+)/(\w*)>")


def parse(case):
    spans = []
    while match := MARKUP.search(case):
        spans.append((match.start(), match.start() + len(match[1]), match[2]))
        case = case[: match.start()] + match[1] + case[match.end() :]
    return case, spans


def judge(cases):
    parsed = [parse(case) for case in cases]
    documents = pl.DataFrame({"doc_id": range(len(cases)), "text": [text for text, _ in parsed]})
    mentions = pl.DataFrame(
        [(doc_id, *span) for doc_id, (_, spans) in enumerate(parsed) for span in spans],
        schema=["doc_id", "start", "end", "expected"],
        orient="row",
    )
    letters = {"family": "f", "other": "o", "historical": "h", "hypothetical": "y"}
    judged = add_context(documents, mentions.reverse())
    found = [
        "n" * negated + letters.get(experiencer, "") + letters.get(temporality, "")
        for negated, experiencer, temporality in judged[:, -4:-1].iter_rows()
    ]
    return found, mentions["expected"].reverse().to_list()


@pytest.mark.parametrize("case", CASES)
def test_context_of_each_mention(case):
    found, expected = judge([case])
    assert found == expected


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*CASES, "<x/> no", "<x/> Family history:", "<+/>"]), min_size=1))
def test_no_scope_or_section_reaches_into_another_document(cases):
    found, expected = judge(cases)
    assert found == expected


def test_documents_are_judged_alike_in_any_chunk(monkeypatch):
    monkeypatch.setattr("reindicate.evidence.text.context._CHUNK_BYTES", 300)
    found, expected = judge(CASES)
    assert found == expected


def test_no_mentions_keep_the_columns():
    mentions = pl.DataFrame(schema={"doc_id": pl.String, "start": pl.Int64, "end": pl.Int64})
    judged = add_context(pl.DataFrame({"doc_id": ["a"], "text": [""]}), mentions)
    assert judged.columns[-4:] == ["negated", "experiencer", "temporality", "sentence"]


def test_negation_on_the_negex_kit(shared_data):
    kit = judge_kit(shared_data)
    held_out = kit.filter("is_held_out")
    assert f_score(kit["negation"] == "Negated", kit["negated"]) >= 0.95
    assert f_score(held_out["negation"] == "Negated", held_out["negated"]) >= 0.94


def test_annotate_writes_the_context(tmp_path):
    (tmp_path / "notes.csv").write_text("id,text\na,No gout.\na,Father had gout.\n")
    (tmp_path / "terms.csv").write_text("concept_id,term,group\nC1,gout,disorder\n")
    paths = [str(tmp_path / name) for name in ("notes.csv", "terms.csv", "mentions.parquet")]
    assert main(["annotate", paths[0], "--lexicon", paths[1], "--out", paths[2]]) == 0
    assert pl.read_parquet(paths[2])["negated", "experiencer", "temporality"].rows() == [
        (True, "patient", "recent"),
        (False, "family", "recent"),
    ]
