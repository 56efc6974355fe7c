import re

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.negex_kit import f_score, judge_kit
from reindicate.evidence.text import Annotator, load_lexicon
from reindicate.evidence.text.context import add_context
from reindicate_flows.cli import main

# A mention is written <text/expected>: n negated, f family, o other, h historical, y hypothetical,
# l a laboratory value. A drug is written <text@expected>.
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
    "He is <pain/n>-free on <naproxen@>.",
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
    "FAMILY HISTORY\n\n<Gout/fh>.\n<STROKE/fh>\n\nTakes <aspirin@>.",
    "Family history:\nFather: deceased. <Stroke/fh>.\nSocial habits: <smoking/>",
    "FH: <gout/fh>. PMH: <asthma/h>. Plan: <aspirin@>",
    "History of <stroke/h>, presents with <cough/>.",
    "History of present illness: <cough/>",
    "A three-day history of <cough/>.",
    "<Stroke/h> ten years ago.",
    "Take <aspirin@> and return if <fever/y> develops.",
    "Allergies: <penicillin@y>\nMedications: <aspirin@>",
    # Line ends
    "No <fever/n>\r<Asthma/>\r\n<Gout/>",
    "Family history:\r\n<Gout/fh>\r\n<Stroke/fh>\r\n\r\n<Asthma/>",
    "No <fever/n><br><Asthma/>",
    # Forms
    "<Gout/n>: No <Heart failure/>: Yes <Stroke/n>: No",
    "<Gout/n>: No\t<Anemia/>: Yes\tUses a cane: No",
    "<Gout/n>: No Uses a cane: Yes",
    "ROS: - no <fever/n> - no <rash/n> - no <cough/n>",
    "<Gout/n> - no <Anemia/n> - no <Stroke/> - yes",
    "Lungs: no   <wheezing/n>. Given (-)-<nicotine@>.",
    "<gout/n> no <anemia/> yes",
    "<Gout/n> - N, <Anemia/> - Y",
    "<Gout/n> | No\n<Anemia/> | Yes",
    "<Gout/n>.....No\n<Anemia/>.....Yes",
    "Any <fever/n>, <chills/n> or <rash/n>? No. Any <cough/>? Yes.",
    "<Gout/n>:\nNo\n<Anemia/>:\nYes",
    "<Asthma/>: no <wheezing/n>.",
    "<Gout/> - no <pain/n> today",
    "Has <gout/>. Negative: <fever/n>, <rash/n>. Positive: <cough/>",
    "[ ] <Gout/n> [x] <Anemia/> [ ] <Stroke/n>",
    "<Gout/n> [ ] <Anemia/> [X] <Stroke/n> [ ]",
    "\u2612 <gout/>\n\u2610 <anemia/n>\n\u2610 <aspirin@n>",
    "<Gout/n>: [ ] Yes [x] No <Anemia/>: [x] Yes [ ] No <Stroke/n>: [ ] Yes [ ] No",
    "<Gout/n> Yes [ ] No [x]\n<Anemia/> Yes [x] No [ ]",
    "[ ] Yes [x] No <Gout/n>\n[x] Yes [ ] No <Anemia/>",
    "(-) <fever/n>, <chills/n>, (+) <cough/>",
    "<Fever/n> (-), <cough/> (+), <HIV/n> (-) in May",
    "+<cough/>, -<fever/n>, -<rash/n>",
    "<cough/>+, <fever/n>-, <rash/n> -.",
    "ROS: -<fever/n> -<rash/n>",
    "Problems: -<gout/> -<anemia/>\n-<asthma/>",
    "\u00d8 <rash/n>",
    "Smoker  NO   <Gout/>  YES   Drives  NO",
    "<Gout/n>: denied by patient",
    # How far negation reaches
    "No new complaints, <gout/> at goal. No new complaints of <rash/n>.",
    "Film negative for <fracture/n>, showed <arthritis/>.",
    "Urine culture neg, <gout/>. No <aspirin@n> b/c <asthma/>.",
    "Denies being told that she has <gout/n>. No sick contacts, <cough/> since Monday.",
    "Self-stopped <insulin@n>.",
    "Cannot function without <naproxen@>. Never dx with <gout/n>.",
    "He does not get much support with his <dementia/>.",
    "No <headaches/n> on <topiramate@>.",
    "Denies <pain/n> on walking, <fever/n> or <rash/n>.",
    "No admissions for <asthma/>.",
    "No concern for <sepsis/n>. No problems with <nausea/n>. No problems with <aspirin@>.",
    "No opacity on the film to suggest <pneumonia/n>.",
    "He is not pale or <jaundiced/n>, and does not smoke or use <opioids@n>.",
    "Not eating well, <dementia/> advanced.",
    "She has not recently had any <falls/n> or <syncope/n>.",
    "I do not think he has <gout/n>. This is not <asthma/n>.",
    "<Gout/> not helped by <colchicine@>.",
    "<Gout/>, not on <allopurinol@n>, <anemia/>",
    "no <rash/n> no <fever/n> pt has <gout/> takes <colchicine@>",
    "No <fever/n>, some <cough/>. No <rash/n> and <gout/> is stable.",
    "1) no <fever/n> 2) <gout/>",
    "<Rash/n> from <amoxicillin@> has resolved.",
    "Non-<diabetic/n> man with <gout/>.",
    # Drugs that are not taken
    "He cannot take <aspirin@n> because of <asthma/>.",
    "Denies taking <aspirin@n>. Is not currently using her <insulin@n>.",
    "<Aspirin@n> is contraindicated in <asthma/>.",
    "Hold <aspirin@n> and <warfarin@n>, continue <insulin@>.",
    "<Metformin@n> was stopped and <insulin@> begun.",
    "Takes <aspirin@> and stopped <warfarin@n>.",
    "Do not discontinue <warfarin@>. No need to hold <aspirin@>.",
    "Takes <aspirin@>; we advised <insulin@n>, but she declined.",
    "Takes <calcium@> 600. Ordered <cortisol@yl>.",
    "Y [ ] N [x] <Gout/n>\nYes [x] No [ ] <Anemia/>",
    "Allergies - <codeine@y>",
    "He has not taken oral <insulin@n> and was not started on <aspirin@n>.",
    "Stopped daily <aspirin@n>. <Insulin@n> was not given.",
    "He refused <insulin@n> for <diabetes/>.",
    "No need for <insulin@n>. Not a good candidate for <warfarin@ny>.",
    "We discussed <lithium@y> for <mania/>. Discussed increasing <aspirin@>.",
    "If <gout/y> flares on <colchicine@>, we will try <prednisone@y>.",
    "In no <acute distress/n>. Uses <Tylenol@> No. 3.",
    "If no better will add <prednisone@y>. Will add <aspirin@> today.",
    "Her plan does not cover <insulin@n>. Pros and cons of <lithium@y> reviewed.",
    "May add <insulin@y>. <Warfarin@y> is an option.",
    "<Penicillin@y> allergy. Allergies: none. Takes <aspirin@>.",
    "allergies: <codeine@y> meds: <aspirin@>",
    # Laboratory values
    "<Sodium@yl> 140, <potassium@yl> was 4.1, <glucose@yl>: 99",
    "<Potassium@> 10 mEq daily, <iron@> 325mg, <metoprolol@> 25",
    "<Lithium@yl> level is due. Serum <insulin@yl> is high. <Digoxin@yl> 1.1 ng/mL.",
    "Check <calcium@yl> and <magnesium@yl>, continue <iron@>.",
    "Low <potassium@yl>, on low dose <aspirin@>.",
    # Relatives
    "Her son gives her <insulin@> and has noticed <tremor/>.",
    "Her husband has been mixing <lactulose@> into juice.",
    "Dad is concerned about <asthma/>.",
    "Lives with his brother and takes <aspirin@>.",
    "Lives with his brother who has <gout/f>.",
    "Mother was found to have <gout/f>.",
    "Mother says that his father has <gout/f>.",
    # Conditions that are feared or looked for
    "Monitor for <bleeding/y> on <warfarin@>.",
    "<Thrombosis/y> prophylaxis with <heparin@>.",
    "Side effects such as <nausea/y> were explained.",
    "Risk of <falls/y> due to <dementia/>.",
    "<Influenza/y> vaccine given. ?<gout/y>",
]
MARKUP = re.compile(r"<([^/@<>]+)([/@])(\w*)>")


def parse(case):
    spans = []
    while match := MARKUP.search(case):
        group = "chemical" if match[2] == "@" else "disorder"
        spans.append((match.start(), match.start() + len(match[1]), group, match[3]))
        case = case[: match.start()] + match[1] + case[match.end() :]
    return case, spans


def judge(cases):
    parsed = [parse(case) for case in cases]
    documents = pl.DataFrame({"doc_id": range(len(cases)), "text": [text for text, _ in parsed]})
    mentions = pl.DataFrame(
        [(doc_id, *span) for doc_id, (_, spans) in enumerate(parsed) for span in spans],
        schema=["doc_id", "start", "end", "group", "expected"],
        orient="row",
    )
    letters = {"family": "f", "other": "o", "historical": "h", "hypothetical": "y"}
    judged = add_context(documents, mentions.reverse())
    found = [
        "n" * negated + letters.get(experiencer, "") + letters.get(temporality, "") + "l" * measured
        for negated, experiencer, temporality, measured in judged[:, -5:-1].iter_rows()
    ]
    return found, mentions["expected"].reverse().to_list()


@pytest.mark.parametrize("case", CASES)
def test_context_of_each_mention(case):
    found, expected = judge([case])
    assert found == expected


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*CASES, "<x/>, no", "<x/> Family history:", "<+/>"]), min_size=1))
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
    assert judged.columns[3:] == [
        "negated",
        "experiencer",
        "temporality",
        "is_lab_value",
        "sentence",
    ]


def test_negation_on_the_negex_kit(shared_data):
    kit = judge_kit(shared_data)
    held_out = kit.filter("is_held_out")
    assert f_score(kit["negation"] == "Negated", kit["negated"]) >= 0.95
    assert f_score(held_out["negation"] == "Negated", held_out["negated"]) >= 0.94


def test_the_shared_messy_notes(shared_data):
    notes = pl.read_ndjson(shared_data.parent / "cases/messy-notes.jsonl").rename({"id": "doc_id"})
    groups = Annotator(load_lexicon(shared_data / "text/mesh")).annotate(
        notes.select("doc_id", text="term")
    )
    start = pl.Series([text.index(term) for text, term in notes["text", "term"].rows()])
    mentions = notes.with_columns(start=start, end=start + pl.col("term").str.len_chars())
    judged = add_context(
        notes,
        mentions.join(groups["doc_id", "group"], on="doc_id", how="left").fill_null("disorder"),
    )
    counts = ~pl.col("negated") & (pl.col("experiencer") == "patient")
    counts &= pl.col("temporality") != "hypothetical"
    assert len(judged) == len(notes)
    assert judged.filter(counts != pl.col("counts"))["text"].to_list() == []


def test_annotate_writes_the_context(tmp_path):
    (tmp_path / "notes.csv").write_text(
        "id,text\na,No gout.\na,Father had gout.\nb,No zinc finger.\n"
    )
    (tmp_path / "terms.csv").write_text(
        "concept_id,term,group\nC1,gout,disorder\nD1,zinc,chemical\nG1,zinc finger,gene\n"
    )
    paths = [str(tmp_path / name) for name in ("notes.csv", "terms.csv", "mentions.parquet")]
    assert main(["annotate", paths[0], "--lexicon", paths[1], "--out", paths[2]]) == 0
    assert pl.read_parquet(paths[2])["negated", "experiencer", "temporality"].rows() == [
        (True, "patient", "recent"),
        (False, "family", "recent"),
        (True, "patient", "recent"),
        (True, "patient", "hypothetical"),
    ]
