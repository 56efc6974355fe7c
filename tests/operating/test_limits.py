"""Small files that stand for huge inputs are refused, in a process that may not grow large."""

import gzip
import json
import random
import subprocess
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.files.workbooks import archive

# Reading the largest of these whole would take 2 GB or more.
CAPPED = """
import json, resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (1500 << 20, 1500 << 20))
from pathlib import Path
from reindicate.errors import ReindicateError
from reindicate.ingest.files import read_table
from reindicate.ingest.files.json_documents import read_json
from reindicate.evidence.offlabel.notes import read_notes
from reindicate.study import load_study
from reindicate.evidence.text.documents import read_documents
from reindicate.evidence.text.umls import scan_rrf

readers = {
    "study": load_study,
    "table": lambda path: read_table(path, ["id", "text"]),
    "abstracts": lambda path: list(read_documents([path])),
    "notes": lambda path: list(read_notes(path, None)),
    "aliases": read_json,
    "mrconso": lambda path: scan_rrf(path.parent, "MRCONSO", {"id": 0}).collect(),
}
refusals = {}
for path in Path(sys.argv[1]).glob("*/*"):
    try:
        readers[path.name.split(".")[0]](path)
    except (ReindicateError, ValueError) as error:
        refusals[path.parent.name] = str(error)
print("\\n" + json.dumps(refusals))
"""
MEGABYTE = gzip.compress(b"a" * (1 << 20))
NOISE = gzip.compress(random.Random(0).randbytes(1 << 20))
ARTICLE = b"<PubmedArticleSet><PubmedArticle>"


def swollen(start, megabytes):
    return gzip.compress(start) + MEGABYTE * megabytes


def long_notes():
    text = pa.DictionaryArray.from_arrays([0] * 200, ["a" * 10_000_000])
    notes = pa.table({"person_id": [1] * 200, "note_date": ["2020-01-01"] * 200, "text": text})
    pq.write_table(notes, file := pa.BufferOutputStream(), compression="zstd", store_schema=False)
    return file.getvalue().to_pybytes()


ALIASES = b"a0: &a0 [x, x]\n" + b"".join(
    b"a%d: &a%d [*a%d, *a%d]\n" % (n + 1, n + 1, n, n) for n in range(40)
)
CASES = {
    "deep yaml": ("study.yml", b"name: " + b"[" * 100_000, "nests deeper than 20"),
    "yaml aliases": ("study.yml", ALIASES, "over 1,000,000 values"),
    "long yaml": ("study.yml", b"#" * 2_000_001, "over 2,000,000 bytes"),
    "gzip table": ("table.csv.gz", swollen(b"id,text\n1,", 3000), "expands more than 200"),
    "gzip xml": ("abstracts.xml.gz", swollen(ARTICLE, 3000), "expands more than 200"),
    "gzip json": ("aliases.json.gz", swollen(b'{"a": ["', 3000), "expands more than 200"),
    "gzip rrf": ("mrconso.rrf.gz", swollen(b"C1|", 3000), "expands more than 200"),
    "long last row": ("table.csv.gz", swollen(b"id,text\n0,x\n1,", 40), "limit of 16 MB"),
    "long last text": ("abstracts.csv.gz", swollen(b"id,text\n0,x\n1,", 40), "limit of 16 MB"),
    "wide table": ("table.csv", b"id,text" + b",c" * 100_000, "over 10,000 columns"),
    "long json row": ("table.jsonl.gz", swollen(b'{"text": "', 16), "limit of 16 MB"),
    "long json": ("table.json.gz", NOISE + swollen(b'[{"text": "', 96), "limit of 100 MB"),
    "zip bomb": ("table.xlsx", archive({"a": bytes(200 << 20)}), "expands more than 200"),
    "deep json": ("aliases.json", b"[" * 200_000, "nests too deeply"),
    "deep json line": ("table.jsonl", b'{"text":%b}' % (b"[" * 99_999 + b"]" * 99_999), "damaged"),
    "deep xml": ("abstracts.xml", ARTICLE + b"<a>" * 100_000, "depth"),
    "long notes": ("notes.parquet", long_notes(), "more than 1,000,000 characters"),
}


@pytest.fixture(scope="module")
def refusals(tmp_path_factory):
    root = tmp_path_factory.mktemp("oversized")
    for case, (name, content, _) in CASES.items():
        (root / case).mkdir()
        (root / case / name).write_bytes(content)
    capped = subprocess.run([sys.executable, "-c", CAPPED, root], capture_output=True, text=True)
    assert capped.returncode == 0, capped.stderr
    return json.loads(capped.stdout.splitlines()[-1])


@pytest.mark.parametrize("case", CASES)
def test_input_past_a_limit_is_refused_within_a_memory_cap(refusals, case):
    assert CASES[case][2] in refusals[case]
