"""`literature fetch`, against a server on loopback that replays PubMed's replies."""

import gzip
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl
from xml.etree import ElementTree

import polars as pl
import pytest

from reindicate.evidence.literature import eutilities, pubmed_cache
from reindicate.evidence.text import read_documents
from reindicate_flows.cli import main
from tests.text.pubmed_records import article, article_set


class Replay(BaseHTTPRequestHandler):
    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        server = self.server
        server.requests.append(form | {"path": self.path, "time": time.monotonic()})
        status, body = server.faults.get(len(server.requests)) or (200, self.answer(form))
        self.send_response(status)
        if status == 429:
            self.send_header("Retry-After", "1")
        self.end_headers()
        self.wfile.write(body.encode())

    def answer(self, form):
        if self.path == "/efetch.fcgi":
            records = self.server.records
            return article_set(*(records.get(pmid, "") for pmid in form["id"].split(",")))
        hits = self.server.hits[form["term"].split('"')[1]]
        if isinstance(hits, str):
            return hits
        page = hits[int(form["retstart"]) :][: min(int(form["retmax"]), 100)]
        ids = "".join(f"<Id>{pmid}</Id>" for pmid in page)
        return f"<eSearchResult><Count>{len(hits)}</Count><IdList>{ids}</IdList></eSearchResult>"

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("NCBI_API_KEY", "made-up-key")
    monkeypatch.setattr(eutilities, "RETRY_SECONDS", (0, 0))
    with HTTPServer(("127.0.0.1", 0), Replay) as server:
        server.requests, server.faults = [], {}
        server.hits = {"gout": range(1, 251), "aspirin": range(201, 601)}
        server.records = {str(pmid): article(pmid) for pmid in range(1, 601)}
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def fetch(tmp_path, server, max_abstracts=300, **settings):
    options = {
        "url": f"http://127.0.0.1:{server.server_port}",
        "email": "someone@example.org",
        "max_abstracts": max_abstracts,
    }
    section = {"diseases": ["gout"], "drugs": ["aspirin"], "fetch": options} | settings
    (tmp_path / "study.yml").write_text(json.dumps({"name": "x", "literature": section}))
    return main(["literature", "fetch", str(tmp_path)])


def fetched(tmp_path):
    return sorted(map(int, pl.concat(read_documents([tmp_path / "pubmed"]))["pmid"]))


@pytest.mark.parametrize(("key", "rate"), [("", 3), ("made-up-key", 10)])
def test_pages_within_the_limits(tmp_path, server, monkeypatch, key, rate):
    monkeypatch.setenv("NCBI_API_KEY", key)
    monkeypatch.setattr(pubmed_cache, "IDS_PER_FETCH", 50 if key else 200)
    assert fetch(tmp_path, server) == 0
    assert fetched(tmp_path) == list(range(1, 501))
    times = [request["time"] for request in server.requests]
    assert min(later - earlier for earlier, later in zip(times, times[rate:], strict=False)) >= 1
    for request in server.requests:
        assert request.get("id", "").count(",") < 200
        assert (request["tool"], request["email"]) == ("reindicate", "someone@example.org")
        assert request.get("api_key", "") == key


def test_retries_what_may_pass(tmp_path, server):
    server.faults = {
        1: (429, ""),
        2: (200, "<eSearchResult><ERROR>Search Backend failed</ERROR></eSearchResult>"),
        5: (502, ""),
        6: (200, article_set(article(1))[:-40]),
    }
    assert fetch(tmp_path, server, max_abstracts=2) == 0
    assert fetched(tmp_path) == [1, 2, 201, 202]
    assert server.requests[1]["time"] - server.requests[0]["time"] >= 1


def test_resumes_and_then_asks_nothing(tmp_path, server, capsys):
    server.faults = dict.fromkeys((8, 9, 10), (503, ""))
    assert fetch(tmp_path, server) == 1
    assert "status 503; run the command again" in capsys.readouterr().err
    assert fetched(tmp_path) == list(range(1, 201))
    assert fetch(tmp_path, server) == 0
    assert [request["id"][:3] for request in server.requests[10:]] == ["201", "401"]
    assert fetch(tmp_path, server) == 0
    assert len(server.requests) == 12
    assert fetched(tmp_path) == list(range(1, 501))


def test_a_refused_key_stops_at_once_and_is_not_shown(tmp_path, server, capsys):
    server.faults = {1: (400, '{"error":"API key invalid","api-key":"made-up-key"}')}
    assert fetch(tmp_path, server) == 1
    message = capsys.readouterr().err
    assert "NCBI_API_KEY" in message
    assert "made-up-key" not in message
    assert len(server.requests) == 1


def test_without_a_list_the_drugs_are_those_with_a_known_use(tmp_path, server):
    (tmp_path / "uses.csv").write_text("drug,disease\naspirin,fever\n")
    assert fetch(tmp_path, server, max_abstracts=1, drugs=[], indications=["uses.csv"]) == 0
    assert fetched(tmp_path) == [1, 201]


@pytest.mark.parametrize(
    ("searched", "expected"), [("hasabstract", [1]), ('"aspirin"[Title/Abstract]', [1, 7])]
)
def test_hits_for_what_is_left_of_a_query_are_not_kept(tmp_path, server, searched, expected):
    server.hits["aspirin"] = (
        "<eSearchResult><Count>1</Count><IdList><Id>7</Id></IdList>"
        f"<QueryTranslation>{searched}</QueryTranslation>"
        "<ErrorList><PhraseNotFound>aspirin</PhraseNotFound></ErrorList></eSearchResult>"
    )
    assert fetch(tmp_path, server, max_abstracts=1) == 0
    assert fetched(tmp_path) == expected
    assert len(list((tmp_path / "pubmed/searches").iterdir())) == len(expected)


def test_replays_real_replies(tmp_path, server, shared_data, capsys):
    def reply(path):
        return gzip.decompress(path.read_bytes()).decode()

    files = shared_data / "text/pubmed_xml"
    server.records = {
        record.findtext("*/PMID"): ElementTree.tostring(record, encoding="unicode")
        for file in (*files.glob("efetch*"), *files.glob("book*"))
        for record in ElementTree.fromstring(reply(file))
    }
    server.hits = {
        "gout": list(server.records),
        "aspirin": reply(files / "esearch8.xml.gz"),
        "heparin": reply(files / "esearch2.xml.gz"),
    }
    assert fetch(tmp_path, server, max_abstracts=100, drugs=["aspirin", "heparin"]) == 0
    assert fetched(tmp_path) == sorted(map(int, server.records))
    said = " ".join("".join(capsys.readouterr()).split())
    assert "nothing for 1 names: aspirin" in said
    assert "did not send 100 records" in said
