"""Off-label detection: accuracy (negation, simulated, abstracts) and speed (the other parts).

    python -m benchmarks.offlabel [PART ...] [--small] [--notes N] [--medspacy-python PATH]

medspaCy pins its own numpy and pydantic, so it is run from an environment of its own.
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import duckdb
import numpy as np
import polars as pl

from benchmarks.negex_kit import f_score, judge_kit
from benchmarks.typed_notes import judge_snippets
from reindicate.evidence.text import Annotator, Lexicon, load_lexicon, read_documents
from reindicate.evidence.text.context import add_context
from reindicate.simulation.notes import write_simulated_notes

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
REAL_KNOWLEDGE = {
    "lexicons": [str(DATA / "text/mesh")],
    "known_uses": [str(DATA / "drugs/drugcentral/drug_indication.tsv.gz")],
    "drugs": [
        str(DATA / "drugs" / name)
        for name in ("drugcentral", "drugbank_4", "medi/MEDI_01212013_HPS_0.csv.gz")
    ],
}


def print_table(table):
    print("| " + " | ".join(table.columns) + " |\n|" + " --- |" * table.width)
    for row in table.iter_rows():
        cells = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row)
        print("| " + " | ".join(cells) + " |")
    print()


def run_offlabel(root, section):
    """Run the command as users do. Returns its seconds, and a reader of its results."""
    (root / "study.yml").write_text(json.dumps({"name": "benchmark", "offlabel": section}))
    started = time.perf_counter()
    command = [sys.executable, "-m", "reindicate_flows", "offlabel", root]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)

    def read(query):
        with duckdb.connect(root / "results.duckdb", read_only=True) as results:
            return results.sql(query).pl()

    return time.perf_counter() - started, read


def timing_row(name, seconds, read):
    """Peak memory is of the largest command so far: run one timed part at a time."""
    steps = json.loads(read("select timings::varchar from runs where is_latest").item())
    counts = dict(read("select measure, value from latest_offlabel_summary").iter_rows())
    return {
        "run": name,
        "notes": counts["notes annotated"],
        "pairs": counts["pairs scored"],
        "labelled": counts["known uses learnt from"] + counts["negative examples"],
        "read and annotate (s)": steps["Find drugs and conditions"],
        "count (s)": steps["Count co-mentions"],
        "train and score (s)": steps["Train, test and score"],
        "whole command (s)": seconds,
        "peak GB": resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1e6,
    }


def visit_notes():
    return pl.read_ndjson(DATA / "text/aci_bench/notes.jsonl.gz")["text"]


def negation(root, arguments):
    kit = judge_kit(DATA)
    parts = {"all": kit, "held out": kit.filter("is_held_out")}
    rows = [
        {
            "NegEx kit rows": name,
            "n": len(part),
            "negation F": f_score(part["negation"] == "Negated", part["negated"]),
            "historical F": f_score(
                part["true_temporality"] == "Historical", part["temporality"] == "historical"
            ),
            "hypothetical F": f_score(
                part["true_temporality"] == "Not particular", part["temporality"] == "hypothetical"
            ),
        }
        for name, part in parts.items()
    ]
    print_table(pl.DataFrame(rows))
    is_right = pl.col("is_right")
    print_table(judge_snippets().select(typed_snippets=is_right.len(), right=is_right.sum()))


def simulated(root, arguments):
    rows = []
    for seed in range(1 if arguments.small else 5):
        section = write_simulated_notes(root / "notes", seed=seed)
        _, read = run_offlabel(root, section | {"ablation": False})
        truth = pl.read_csv(root / "notes/truth.csv")
        found = read("from latest_offlabel_uses").join(
            truth, on=["drug_name", "indication_name"], how="left"
        )["role"]
        rows.append(
            {
                "simulated notes, seed": seed,
                "planted": (truth["role"] == "planted").sum(),
                "recovered": (found == "planted").sum(),
                "side effects reported": (found == "side_effect").sum(),
                "negated or family reported": found.is_in(["negated", "family_history"]).sum(),
                "other false findings": found.null_count(),
            }
        )
    print_table(pl.DataFrame(rows))


def abstracts(root, arguments):
    """Each abstract stands for a person with one note."""
    files = sorted((DATA / "text").glob("*/abstracts.jsonl.gz"))
    documents = pl.concat(read_documents(files[:1] if arguments.small else files))
    documents.unique("text", maintain_order=True).select(
        "text", person_id="record", date=pl.lit("2000-01-01")
    ).write_parquet(root / "abstracts.parquet")
    _, read = run_offlabel(root, {"notes": ["abstracts.parquet"], **REAL_KNOWLEDGE})
    columns = "* exclude (run_id, evidence_source, position)"
    print_table(read(f"select {columns} from latest_offlabel_ablation order by position"))
    print_table(read(f"select {columns} from latest_offlabel_summary order by position"))


def medspacy(root, arguments):
    """The same notes and terms, one core each, without the time to load either."""
    terms = load_lexicon(DATA / "text/mesh").terms
    terms = terms.filter(pl.col("group").is_in(["chemical", "disorder"]))
    notes = visit_notes().head(20 if arguments.small else 207)
    job = root / "job.json"
    job.write_text(json.dumps({"terms": terms["term", "group"].rows(), "notes": notes.to_list()}))
    peer = [arguments.medspacy_python, Path(__file__).with_name("medspacy_peer.py"), job]
    theirs = json.loads(subprocess.run(peer, check=True, stdout=subprocess.PIPE).stdout)

    annotator = Annotator(Lexicon.of(terms))
    documents = notes.to_frame().with_row_index("doc_id")
    # Triggers are compiled on first use, which is loading.
    add_context(documents[:1], annotator.annotate(documents[:1]))
    started = time.process_time()
    mentions = add_context(documents, annotator.annotate(documents))
    ours = {
        "seconds": time.process_time() - started,
        "mentions": len(mentions),
        "negated": mentions["negated"].sum(),
    }
    megabytes = notes.str.len_bytes().sum() / 1e6
    table = pl.DataFrame([{"tool": "reindicate", **ours}, {"tool": "medspaCy", **theirs}])
    print_table(
        table.rename({"seconds": "CPU seconds"}).with_columns(
            (megabytes / pl.col("CPU seconds")).alias("MB/s"),
            (theirs["seconds"] / pl.col("CPU seconds")).alias("times medspaCy"),
        )
    )


def million(root, arguments):
    """ACI-BENCH's notes, 2.7 kB on average, dealt out six to a person."""
    n_notes, texts = 10_000 if arguments.small else arguments.notes, visit_notes()
    random = np.random.default_rng(0)
    (root / "notes").mkdir()
    for first in range(0, n_notes, 10_000):
        pl.DataFrame(
            {
                "person_id": random.integers(n_notes // 6, size=10_000),
                "date": pl.Series(random.integers(16_000, 19_000, 10_000)).cast(pl.Date),
                "text": texts.gather(random.integers(len(texts), size=10_000)),
            }
        ).write_parquet(root / f"notes/{first}.parquet")
    run = run_offlabel(root, {"notes": ["notes"], **REAL_KNOWLEDGE})
    print_table(pl.DataFrame([timing_row("visit notes, repeated", *run)]))


def pairs(root, arguments):
    """Simulated, with the paper's numbers of drugs, indications and known uses."""
    n_drugs, n_indications, n_uses = (200, 150, 900) if arguments.small else (1726, 1468, 9444)
    random = np.random.default_rng(0)
    drugs = pl.Series([f"drug{number}x" for number in range(n_drugs)])
    indications = pl.Series([f"illness{number}x" for number in range(n_indications)])
    # Neighbouring drugs share targets and indications.
    drug = np.resize(np.arange(n_drugs), n_uses)
    near = drug * n_indications // n_drugs + random.normal(0, 8, n_uses).astype(int)
    indication = np.where(
        np.arange(n_uses) < n_indications, np.arange(n_uses), near % n_indications
    )
    uses = pl.DataFrame({"drug": drugs[drug], "indication": indications[indication]})
    uses.write_csv(root / "uses.csv")
    groups = {
        kind: [f"g{number // size}|h{random.integers(300)}" for number in range(n_drugs)]
        for kind, size in {"targets": 5, "pathways": 40, "categories": 15}.items()
    }
    pl.DataFrame({"drug": drugs, **groups}).write_csv(root / "drugs.csv")
    n_notes = 20 * n_uses
    treated = uses[random.integers(n_uses * 7 // 10, size=n_notes)]
    pl.DataFrame(
        {
            "person_id": random.integers(n_notes // 6, size=n_notes),
            "date": pl.Series(random.integers(16_000, 19_000, n_notes)).cast(pl.Date),
            "text": treated["drug"]
            + " for "
            + treated["indication"]
            + ". Has "
            + indications[random.integers(n_indications, size=n_notes)],
        }
    ).write_parquet(root / "notes.parquet")
    section = {"notes": ["notes.parquet"], "known_uses": ["uses.csv"], "drugs": ["drugs.csv"]}
    runs = {
        "defaults, with ablation": {},
        "the paper's SVM": {"classifier": "svm", "features": "paper", "ablation": False},
    }
    rows = []
    for name, settings in runs.items():
        seconds, read = run_offlabel(root, section | settings)
        rows.append(timing_row(name, seconds, read))
    print_table(pl.DataFrame(rows))


PARTS = {part.__name__: part for part in (negation, simulated, abstracts, medspacy, million, pairs)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}")
    parser.add_argument("--small", action="store_true")
    parser.add_argument("--notes", type=int, default=1_000_000, help="how many, for `million`")
    parser.add_argument("--medspacy-python", default=sys.executable, metavar="PATH")
    arguments = parser.parse_args()
    for name in arguments.parts or PARTS:
        with tempfile.TemporaryDirectory() as root:
            PARTS[name](Path(root), arguments)


if __name__ == "__main__":
    main()
