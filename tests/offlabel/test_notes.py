"""From files to events: reading, brands, roll-up, and what is left out."""

from datetime import date

import duckdb
import numpy as np
import polars as pl
import pytest

from reindicate.errors import ReindicateError
from reindicate.evidence.offlabel.findings import (
    NO_DIRECTIONS,
    judge_pairs,
    read_severity,
    scored_pairs,
)
from reindicate.evidence.offlabel.grid import build_grid
from reindicate.evidence.offlabel.known_uses import read_known_uses
from reindicate.evidence.offlabel.note_events import NoteReader, annotate_notes
from reindicate.evidence.offlabel.note_lexicon import build_note_lexicon
from reindicate.evidence.offlabel.notes import MAX_NOTE_CHARACTERS, note_files, read_notes
from reindicate.evidence.offlabel.prior_features import prior_features
from reindicate.evidence.offlabel.products import read_products
from reindicate.evidence.text import load_lexicon
from reindicate.study import Study, StudyFolder
from reindicate.study.offlabel import OffLabel

FILES = {
    "lexicon.csv": """concept_id,term,group,parents
        C1,mood disorder,disorder,
        C2,mania,disorder,C1
        C3,amok,disorder,C2
        C4,pain,disorder,
        C5,hiccup,disorder,
        D1,aspirin,chemical,
        D2,Excedrin,chemical,
        D3,glucose,chemical,""",
    "products.csv": "product,ingredient\nExcedrin,aspirin | acetaminophen\nExcedrin,caffeine",
    "uses.csv": """drug,indication,status
        aspirin,pain,approved
        aspirin,mood disorders,off-label
        acetaminophen,severe pain,approved
        caffeine,pain,approved
        caffeine,mania,contraindicated
        lithium carbonate,mania,approved
        lithium carbonate,pain,off-label""",
    "second.csv": """drug,indication,targets
        aspirin,pain,COX1
        caffeine,pain,COX1|A2A
        caffeine,mania,COX1|A2A""",
    "notes.csv": """person_id,note_date,note_text
        1,2020-01-01,Excedrin for severe pain. Denies mania.
        2,2020-01-02 10:30:00,"Amok, hiccups. Glucose 90, gave glucose. Mother takes aspirin."
        3,20200103,Mood disorder and pain on lithium carbonate. Return if mania occurs.
        4,2020-01-04,Feels well.
        ,2020-01-05,aspirin
        5,,aspirin""",
}


def study_of(root, without=None):
    for name, content in FILES.items():
        lines = [line.strip() for line in content.splitlines()]
        (root / name).write_text("\n".join(x for x in lines if not without or without not in x))
    settings = OffLabel(known_uses=["uses.csv"], drugs=["second.csv"])
    known = read_known_uses(StudyFolder.of(root), Study(name="tiny"), settings)
    terms = build_note_lexicon(
        load_lexicon(root / "lexicon.csv"), known, read_products([root / "products.csv"])
    )
    connection = duckdb.connect()
    events = annotate_notes(connection, NoteReader([root / "notes.csv"], None, terms))
    grid = build_grid(events, known, read_severity(None))
    return connection.sql(events.query).pl(), events, grid


def test_brands_become_ingredients_and_conditions_their_nearest_indication(tmp_path):
    mentions, events, grid = study_of(tmp_path)
    names = {True: grid.drugs["drug_name"], False: grid.indications["indication_name"]}
    coded = mentions.join(grid.codes, on="code").select("event_date", "is_drug", "item_id")
    assert sorted((day.day, names[is_drug][item]) for day, is_drug, item in coded.iter_rows()) == [
        *((1, name) for name in ("acetaminophen", "aspirin", "caffeine", "severe pain")),
        (2, "mania"),
        *((3, name) for name in ("lithium carbonate", "mood disorder", "pain")),
    ]
    counts = {count.measure: count.value for count in [*events.counts, *grid.counts]}
    assert events.n_people == 4
    assert {measure: n for measure, n in counts.items() if "left out" in measure and n} == {
        "notes left out: no person, date or text": 2,
        "mentions left out: negated": 1,
        "mentions left out: about someone else": 1,
        "mentions left out: hypothetical": 1,
        "mentions left out: laboratory value": 1,
        "drugs left out: no known use": 1,
        "conditions left out: under no known indication": 1,
    }


def test_known_uses_and_their_relatives_are_never_findings(tmp_path):
    *_, grid = study_of(tmp_path)
    certain = np.ones(grid.shape, np.float32)
    counts = ("n_comentioned", "n_drug_patients", "n_with_both", "n_drug_first")
    counts += ("reporting_odds_ratio", "chi_squared")
    pairs = scored_pairs(grid, certain, dict.fromkeys(counts, 20 * certain), OffLabel())
    pairs, _ = judge_pairs(pairs, NO_DIRECTIONS)
    status = {(d, i): s for d, i, s in pairs["drug_name", "indication_name", "label_status"].rows()}
    assert status["aspirin", "pain"] == "approved"
    assert status["aspirin", "severe pain"] == "subtype_of_approved"
    assert status["aspirin", "mood disorder"] == status["caffeine", "mania"] == "known"
    assert status["aspirin", "mania"] == "subtype_of_known"
    assert status["acetaminophen", "pain"] == "broader_than_known"
    assert set(pairs.filter("is_finding")["drug_name", "indication_name"].rows()) == {
        ("acetaminophen", "mania"),
        ("acetaminophen", "mood disorder"),
    }


def test_deleting_a_pair_from_the_files_leaves_its_features_unchanged(tmp_path):
    def features(without):
        *_, grid = study_of(tmp_path, without)
        pair = (
            grid.drugs["drug_name"].index_of("caffeine"),
            grid.indications["indication_name"].index_of("pain"),
        )
        values = {name: matrix[pair] for name, matrix in prior_features(grid.knowledge)}
        return grid.knowledge.known[pair], values

    # Another use holds caffeine in the grid.
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(FILES, "uses.csv", FILES["uses.csv"] + "\ncaffeine,mood disorder,off-label")
        (listed, before), (still_listed, after) = features(None), features("caffeine,pain")
    assert listed and not still_listed
    assert before["drug_cosine"] > 0 and before["target_cosine"] > 0
    assert before == pytest.approx(after)


@pytest.mark.parametrize("suffix", ["csv", "ndjson", "parquet"])
def test_formats_read_alike(tmp_path, suffix):
    notes = pl.DataFrame({"PERSON_ID": [7], "date": [date(2020, 2, 1)], "text": ['a,\n"b"']})
    getattr(notes, f"write_{suffix}")(tmp_path / f"notes.{suffix}")
    [batch] = read_notes(tmp_path / f"notes.{suffix}", None)
    assert batch.rows() == [("7", date(2020, 2, 1), 'a,\n"b"')]


def test_mixed_line_ends_leave_the_text_as_it_is(tmp_path, monkeypatch):
    monkeypatch.setattr("reindicate.ingest.files.lines.CHUNK_BYTES", 8)
    texts = ["a\nb", 'c\r\n \r\n"d"', "e\rf", "g"]
    rows = [f'1,2020-01-01,"{text.replace(chr(34), 2 * chr(34))}"' for text in texts]
    content = "person,date,text\r\n{}\n{}\r\n  \n{}\n{}\r\n".format(*rows)
    (tmp_path / "notes.csv").write_bytes(content.encode())
    assert pl.concat(read_notes(tmp_path / "notes.csv", None))["text"].to_list() == texts


def test_an_omop_folder_stands_for_its_note_table(tmp_path):
    for name in ("NOTE.csv", "NOTE_NLP.csv", "PERSON.csv"):
        (tmp_path / name).touch()
    assert note_files([tmp_path]) == [tmp_path / "NOTE.csv"]


def test_day_first_dates_need_a_format(tmp_path):
    path = tmp_path / "notes.csv"
    path.write_text("person,date,text\n1,2020-01-01,x\n1,01/02/2020 08:00,x\n")
    with pytest.raises(ReindicateError, match=r"date of note 2 .* offlabel\.date_format"):
        list(read_notes(path, None))
    [batch] = read_notes(path, "%d/%m/%Y")
    assert batch["date"].to_list() == [date(2020, 1, 1), date(2020, 2, 1)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("person,date,text\n1,secret,2020-01-01\n", "date of note 1"),
        (f"person,date,text\n1,2020-01-01,{'secret ' * (MAX_NOTE_CHARACTERS // 6)}\n", "1,000,000"),
        ("1,2020-01-01,secret\n2,2020-01-01,secret\n", "person"),
        ('person,date,text\n1,2020-01-01,"secret\n2,2020-01-01,secret,secret\n', "notes.csv"),
        ("person,date,text\n1,2020-01-01,secret, secret, secret\n", "notes.csv"),
    ],
    ids=["swapped", "huge", "headless", "unclosed", "unquoted"],
)
def test_bad_notes_are_refused_without_quoting_them(tmp_path, content, cause):
    (tmp_path / "notes.csv").write_text(content)
    with pytest.raises(ReindicateError, match=cause) as error:
        list(read_notes(tmp_path / "notes.csv", None))
    assert "secret" not in str(error.value)


def test_rxnorm_brands(tmp_path):
    concepts = [(1, "BN", "Excedrin"), (2, "IN", "aspirin"), (3, "IN", "caffeine"), (4, "SBD", "x")]
    (tmp_path / "RXNCONSO.RRF").write_text(
        "".join(f"{n}|ENG||||||9||||RXNORM|{kind}|{n}|{name}||N||\n" for n, kind, name in concepts)
    )
    links = [(1, 2, "has_tradename"), (2, 1, "tradename_of"), (1, 3, "has_tradename")]
    (tmp_path / "RXNREL.RRF").write_text(
        "".join(f"{a}||CUI|RB|{b}||CUI|{kind}|||RXNORM||||||\n" for a, b, kind in links)
    )
    assert read_products([tmp_path]).rows() == [("Excedrin", "aspirin"), ("Excedrin", "caffeine")]


def test_a_severity_must_be_a_number(tmp_path):
    (tmp_path / "severity.csv").write_text("drug,severity\naspirin,high\n")
    with pytest.raises(ReindicateError, match="'aspirin' has severity 'high'"):
        read_severity(tmp_path / "severity.csv")
