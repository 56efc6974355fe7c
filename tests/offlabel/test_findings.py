"""What keeps a likely pair from being a finding: its label, its direction, and chance."""

import duckdb
import polars as pl
import pytest

from reindicate.evidence.offlabel.findings import judge_pairs, read_severity
from reindicate.evidence.offlabel.grid import build_grid
from reindicate.evidence.offlabel.known_uses import read_known_uses
from reindicate.evidence.offlabel.note_directions import note_directions
from reindicate.evidence.offlabel.note_events import NoteReader, annotate_notes
from reindicate.evidence.offlabel.note_lexicon import build_note_lexicon
from reindicate.evidence.offlabel.products import read_products
from reindicate.evidence.text import Lexicon
from reindicate.study import Study, StudyFolder
from reindicate.study.offlabel import OffLabel

PARENTS = {
    "esophagitis": None,
    "reflux esophagitis": "esophagitis",
    "infection": None,
    **{
        f"{site} infection": "infection"
        for site in ["ear", "eye", "nose", "lip", "gum", "toe", "hip", "rib", "jaw", "leg", "arm"]
    },
    "schizophrenia and other psychotic disorders": None,
    "schizophrenia": "schizophrenia and other psychotic disorders",
    "psychotic disorder": "schizophrenia and other psychotic disorders",
    "bowel cancer": None,
    "colon cancer": "bowel cancer",
    "peptic ulcer": None,
    "stomach ulcer": "peptic ulcer",
    "duodenal ulcer": "peptic ulcer",
    "small cell lung cancer": None,
    "non-small cell lung cancer": None,
    "nausea": None,
    "rash": None,
}
LABELS = [
    ("erosive esophagitis", "reflux esophagitis", True),
    ("schizophrenia", "psychotic disorder", True),
    ("metastasis from cancer of the colon", "bowel cancer", True),
    ("radiation-induced nausea and vomiting", "nausea and vomiting", True),
    ("regional anesthesia for surgery", "spinal anesthesia", True),
    ("skin infection", "ear infection", False),
    ("stomach ulcer", "duodenal ulcer", False),
    ("non-small cell lung cancer", "small cell lung cancer", False),
]
NOTES = [
    "Alphamab is effective in the treatment of nausea.",
    "Alphamab-induced rash is a side effect.",
    "Betamab is effective in the treatment of rash.",
]


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    root = tmp_path_factory.mktemp("findings")
    uses = [("alphamab", label) for label, _, _ in LABELS]
    uses += [("betamab", name) for name in ("nausea", "rash", *(other for _, other, _ in LABELS))]
    pl.DataFrame(uses, ["drug", "indication"], orient="row").write_csv(root / "uses.csv")
    notes = {"person": range(9), "date": "2020-01-01", "text": NOTES * 3}
    pl.DataFrame(notes).write_csv(root / "notes.csv")
    known = read_known_uses(
        StudyFolder.of(root), Study(name="x"), OffLabel(known_uses=["uses.csv"])
    )
    concepts = pl.DataFrame({"concept_id": PARENTS.keys(), "parent_id": PARENTS.values()})
    lexicon = Lexicon.of(
        concepts.with_columns(term="concept_id", group=pl.lit("disorder")), concepts
    )
    terms = build_note_lexicon(lexicon, known, read_products([]))
    return known, NoteReader([root / "notes.csv"], None, terms)


@pytest.mark.parametrize(("label", "indication", "is_related"), LABELS)
def test_a_label_in_other_words(study, label, indication, is_related):
    known, reader = study
    names = reader.terms.concepts.select("name", indication_id="concept_id")
    related = reader.terms.related.join(known.uses, on="disease_key").join(names, "indication_id")
    assert ((label, indication) in related["disease_name", "name"].rows()) == is_related


def test_notes_tell_a_use_from_a_side_effect(study):
    known, reader = study
    connection = duckdb.connect()
    events = annotate_notes(connection, reader)
    grid = build_grid(events, known, read_severity(None))
    connection.register("codes", grid.codes.to_arrow())
    connection.execute(
        "create schema offlabel; "
        f"create table offlabel.events as from ({events.query}) inner join codes using (code)"
    )
    pairs = grid.drugs.join(grid.indications, how="cross")
    found = pairs.join(
        note_directions(connection, reader, grid.codes, pairs), ["drug", "indication"]
    )
    assert sorted(found["drug_name", "indication_name", "direction"].rows()) == [
        ("alphamab", "nausea", "treats"),
        ("alphamab", "rash", "causes"),
        ("betamab", "rash", "treats"),
    ]


@pytest.mark.parametrize("of_approved", ["treats", "unclear"])
def test_the_data_must_bear_out_a_likely_pair(of_approved):
    rows = [
        ("approved", True, of_approved, 2.0, False),
        ("unlisted", True, None, None, True),
        ("unlisted", True, "unclear", 1.5, True),
        ("unlisted", False, "treats", 2.0, True),
        ("unlisted", True, "unclear", 0.1, of_approved == "unclear"),
        ("unlisted", True, "causes", -2.0, False),
        ("unlisted", False, "unclear", 1.5, False),
        ("unlisted", False, None, None, False),
    ]
    columns = ["label_status", "is_associated", "direction", "lean", "expected"]
    pairs = pl.DataFrame(rows, columns, orient="row").with_row_index("drug")
    pairs = pairs.with_columns(indication=0, is_likely=pl.col("label_status") == "unlisted")
    directions = pairs["drug", "indication", "direction", "lean"]
    judged, left_out = judge_pairs(pairs.drop("direction", "lean"), directions)
    assert judged["is_finding"].to_list() == judged["expected"].to_list()
    assert [count.value for count in left_out] == [1, int(of_approved == "treats"), 2]
