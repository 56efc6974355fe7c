"""Speed and memory of the literature methods, on real abstracts.

`topics` needs MALLET, from conda-forge: `micromamba create -p DIR -c conda-forge mallet`, and
then `--mallet DIR`. `memory` repeats the real abstracts under new ids to reach the paper's 850,000.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.literature_study import DATA, abstract_files, print_table, write_study
from reindicate.evidence.literature import topics as topic_models
from reindicate.evidence.text import Annotator, load_lexicon, read_documents
from reindicate.warehouse.results import Run
from reindicate_flows.literature import prepare_corpus

PAPERS_ABSTRACTS = 850_000
MALLET_ETA = 0.01


def run_measured(*command, **options):
    """Wall seconds, CPU seconds and peak memory in GB."""
    started = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, **options)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command} failed")
    return {
        "Wall s": round(time.perf_counter() - started),
        "CPU s": round(usage.ru_utime + usage.ru_stime, 1),
        "Peak GB": usage.ru_maxrss * 1024 / 1e9,
    }


def reindicate(*arguments):
    return run_measured(sys.executable, "-m", "reindicate_flows", *arguments)


def annotation(root, options):
    files, lexicons = abstract_files(options.small), [DATA / "text/mesh", DATA / "text/genes"]
    documents = pl.concat(read_documents(files))
    megabytes = documents["text"].str.len_bytes().sum() / 1e6
    annotator = Annotator(load_lexicon(lexicons))
    started = time.process_time()
    annotator.annotate(documents)
    alone = time.process_time() - started
    flags = [f"--lexicon={lexicon}" for lexicon in lexicons]
    whole = reindicate("annotate", *files, *flags, f"--out={root / 'mentions.parquet'}")["CPU s"]
    print_table(
        [
            {
                f"Annotating {megabytes:.0f} MB": name,
                "MB per CPU second": round(megabytes / seconds, 1),
            }
            for name, seconds in (
                ("the annotator", alone),
                ("`reindicate annotate`, with start-up, files and context", whole),
            )
        ]
    )


def pipeline(root, options):
    sizes = {"topics": [30], "iterations": 30} if options.small else {}
    write_study(root, abstract_files(options.small), **sizes)
    print_table([{"Run": "files to rankings and map", **reindicate("literature", "rank", root)}])


def memory(root, options):
    real = pl.concat(read_documents(abstract_files(options.small))).select("title", "text")
    n_abstracts = 20_000 if options.small else PAPERS_ABSTRACTS
    for first in range(0, n_abstracts, len(real)):
        copy = real.head(n_abstracts - first).with_row_index("id", offset=first)
        copy.write_parquet(root / f"{first:07}.parquet")
    # Memory does not grow with passes or resamples, so few are made.
    write_study(root, [root], iterations=2, resamples=1)
    name = f"{n_abstracts:,} abstracts ({len(real):,} real ones, repeated), 2 passes"
    print_table([{"Run": name, **reindicate("literature", "rank", root)}])


def topics(root, options):
    """One thread each. MALLET fits its priors, which helps it. The same code scores both."""
    if options.mallet is None:
        sys.exit("`topics` needs --mallet DIR")
    folder, study = write_study(root, abstract_files(options.small))
    corpus, _ = prepare_corpus(Run(folder, study, "literature"), study.literature, {})
    training, held_out = topic_models.hold_out(corpus.counts, seed=0)
    n_topics, passes = (30, [30]) if options.small else (200, options.passes)
    rows = []

    def record(tool, n_passes, seconds, concepts, alpha):
        likelihood = topic_models.held_out_likelihood(held_out, concepts, alpha)
        rows.append(
            {
                "Tool": tool,
                "Passes": n_passes,
                "CPU s": seconds,
                "Held-out log likelihood": likelihood,
            }
        )

    mallet = Mallet(options.mallet, root, training)
    for n_passes in passes:
        started = time.process_time()
        model = topic_models.train_topics(training, n_topics, n_passes, seed=0)
        record(
            "reindicate",
            n_passes,
            round(time.process_time() - started, 1),
            model.concepts,
            model.alpha,
        )
        record("MALLET", n_passes, *mallet.train(n_topics, n_passes))
    print_table(sorted(rows, key=lambda row: row["Tool"]))


class Mallet:
    def __init__(self, prefix, root, counts):
        self.prefix, self.root, self.n_concepts = prefix, root, counts.shape[1]
        with (root / "bags.txt").open("w") as file:
            for start, stop in pairwise(counts.indptr):
                tokens = counts.indices[start:stop].repeat(counts.data[start:stop].astype(int))
                print(start, "none", *tokens, file=file)
        flags = "--input bags.txt --output bags.mallet --keep-sequence --token-regex [0-9]+"
        self.run("import-file", *flags.split())

    def run(self, *arguments):
        programs = self.prefix.absolute() / "bin"
        environment = os.environ | {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}"}
        return run_measured(
            programs / "mallet",
            *arguments,
            cwd=self.root,
            env=environment,
            stderr=subprocess.DEVNULL,
        )

    def train(self, n_topics, n_passes):
        flags = (
            f"--input bags.mallet --num-topics {n_topics} --num-iterations {n_passes} "
            "--random-seed 1 --optimize-interval 10 --optimize-burn-in 10 --show-topics-interval 0 "
            "--word-topic-counts-file counts.txt --output-topic-keys keys.txt"
        )
        seconds = self.run("train-topics", *flags.split())["CPU s"]
        concepts = np.full((n_topics, self.n_concepts), MALLET_ETA, np.float32)
        for line in (self.root / "counts.txt").read_text().splitlines():
            _, concept, *cells = line.split()
            for topic, count in (cell.split(":") for cell in cells):
                concepts[int(topic), int(concept)] += int(count)
        keys = (self.root / "keys.txt").read_text().splitlines()
        alpha = np.array([line.split("\t")[1] for line in keys], np.float32)
        return seconds, concepts / concepts.sum(axis=1, keepdims=True), alpha


PARTS = {"annotation": annotation, "pipeline": pipeline, "topics": topics, "memory": memory}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--small", action="store_true")
    parser.add_argument("--mallet", type=Path, metavar="DIR")
    parser.add_argument("--passes", type=int, nargs="+", default=[50, 100, 200])
    options = parser.parse_args()
    for part in options.parts or ("annotation", "pipeline"):
        with tempfile.TemporaryDirectory() as scratch:
            PARTS[part](Path(scratch), options)
