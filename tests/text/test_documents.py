import gzip
import json
from xml.etree import ElementTree

import polars as pl
import pytest

from reindicate.errors import ReindicateError
from reindicate.evidence.text import read_documents
from reindicate_flows.cli import main
from tests.text.pubmed_records import article, article_set, deletion


def read(*paths):
    return pl.concat(read_documents(paths))


def annotate(tmp_path, documents, out="mentions.parquet"):
    lexicon = tmp_path / "lexicon.txt"
    lexicon.write_text("concept_id,term,group\n007,aspirin,chemical\n8,gout,disorder\n")
    return main(["annotate", str(documents), f"--lexicon={lexicon}", f"--out={tmp_path / out}"])


def mentions(tmp_path):
    table = pl.read_parquet(tmp_path / "mentions.parquet")
    return table.select("doc_id", "concept_id", "group", "start", "end").rows()


def test_sections_and_inline_markup_become_plain_text(tmp_path):
    abstract = """<AbstractText Label="AIM">CO<sub>2</sub> &lt; <i>in vivo</i>.</AbstractText>
        <AbstractText/><AbstractText Label="RESULTS">&#946; rose.</AbstractText>
        <CopyrightInformation>Copyright.</CopyrightInformation>"""
    (tmp_path / "a.xml").write_text(article_set(article(1, abstract, title="<i>E. coli</i> now.")))
    assert read(tmp_path).select("doc_id", "year", "text").rows() == [
        ("1", 1998, "E. coli now. CO2 < in vivo. β rose.")
    ]


def test_update_files_revise_and_delete(tmp_path):
    files = tmp_path / "pubmed"
    files.mkdir()
    gout = "<AbstractText>On gout.</AbstractText>"
    baseline = article_set(*map(article, (1, 2, 3, 5)), article(4, gout, 2), article(5, gout, 2))
    update = article_set(article(1, gout), article(4), deletion(2), deletion(3), deletion(5, 2))
    (files / "n1.xml.gz").write_bytes(gzip.compress(baseline.encode()))
    (files / "n1.xml.gz.md5").write_text("a checksum")
    (files / "n2.xml").write_text(update)
    (files / "n3.xml").write_text(article_set(article(3)))
    assert annotate(tmp_path, files) == 0
    assert sorted(row[:2] for row in mentions(tmp_path)) == [
        ("1", "8"),
        ("3", "007"),
        ("4", "8"),
        ("5", "007"),
    ]


def test_annotate_gives_offsets_into_the_record(tmp_path, capsys):
    records = [
        {"id": "01", "text": "  é😀\n aspirin"},
        {"id": "01", "title": "Gout", "abstract": "Aspirin."},
        {"id": "c", "title": "", "abstract": "gout"},
        {"id": "d", "text": None},
    ]
    (tmp_path / "docs.jsonl").write_text("\n".join(map(json.dumps, records)))
    assert annotate(tmp_path, tmp_path / "docs.jsonl") == 0
    assert "1 records have no text" in capsys.readouterr().out
    assert mentions(tmp_path) == [
        ("01", "007", "chemical", 6, 13),
        ("01", "8", "disorder", 0, 4),
        ("01", "007", "chemical", 5, 12),
        ("c", "8", "disorder", 0, 4),
    ]


def test_annotate_keeps_its_input_and_its_earlier_output(tmp_path, capsys):
    pl.DataFrame({"id": [1], "text": ["gout"]}).write_parquet(tmp_path / "docs.parquet")
    assert annotate(tmp_path, tmp_path / "docs.parquet") == 0
    assert annotate(tmp_path, tmp_path / "docs.parquet", out="docs.parquet") == 1
    (tmp_path / "bad.csv").write_text("id,text\n1,aspirin\n,gout\n")
    assert annotate(tmp_path, tmp_path / "bad.csv") == 1
    assert "record 2 has no id" in capsys.readouterr().err
    assert mentions(tmp_path) == [("1", "8", "disorder", 0, 4)]


@pytest.mark.parametrize("content", ["id,body\n1,gout\n", "key,text\n1,gout\n", "a,b\n1,gout\n"])
def test_a_table_without_the_columns_is_refused(tmp_path, content):
    (tmp_path / "docs.csv").write_text(content)
    with pytest.raises(ReindicateError, match="need the column id, and either text"):
        read(tmp_path / "docs.csv")


LAUGHS = "".join(f'<!ENTITY e{n} "{f"&e{n - 1};" * 10}">' for n in range(1, 12))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda: article_set(article(1))[:-30], "cut short"),
        (lambda: "", "cut short"),
        (lambda: "<html><body/></html>", "whose root is"),
        (lambda: article_set(article("x")), "not a number"),
        (lambda: article_set(article(1, "<b>" * 5000 + "</b>" * 5000)), "depth"),
        (lambda: article_set(article(1, f"<b>{'x' * 10**6}</b>" * 35)), "over the limit"),
        (
            lambda: (
                f'<!DOCTYPE PubmedArticleSet [<!ENTITY e0 "ha">{LAUGHS}]>'
                + article_set(article(1, title="&e11;"))
            ),
            "entit",
        ),
        (
            lambda: (
                '<!DOCTYPE PubmedArticleSet [<!ENTITY other SYSTEM "other.txt">]>'
                + article_set(article(1, title="&other;"))
            ),
            "entities",
        ),
    ],
)
def test_bad_xml_is_refused(tmp_path, content, cause):
    (tmp_path / "bad.xml").write_text(content())
    with pytest.raises(ReindicateError, match=cause):
        read(tmp_path / "bad.xml")


def test_a_gzip_bomb_is_refused(tmp_path):
    (tmp_path / "bomb.xml.gz").write_bytes(gzip.compress(b" " * 2**20) * 2000)
    with pytest.raises(ReindicateError, match="expands"):
        read(tmp_path / "bomb.xml.gz")


def test_real_pubmed_files_agree_with_the_standard_parser(shared_data):
    files = [f for f in (shared_data / "text/pubmed_xml").glob("*.gz") if "search" not in f.name]
    expected = []
    for file in files:
        for citation in ElementTree.fromstring(gzip.decompress(file.read_bytes())).findall(
            "*/*[PMID]"
        ):
            own = citation.findall(".//Abstract/AbstractText")
            other = citation.findall("OtherAbstract/AbstractText")
            parts = citation.findall(".//ArticleTitle")[:1] + (own or other)
            text = "".join(piece for part in parts for piece in part.itertext())
            expected.append((citation.findtext("PMID"), "".join(text.split())))
    found = read(*files).filter(~pl.col("is_deleted"))
    assert [
        (pmid, "".join(text.split())) for pmid, text in found["pmid", "text"].rows()
    ] == expected
    assert len(expected) == 216
    assert found["year"].null_count() == 0
