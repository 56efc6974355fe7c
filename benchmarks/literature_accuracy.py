"""Accuracy of the annotator, the rankers and the drug map, on real abstracts.

Half of the diseases and half of the drugs, chosen by a hash of their ids, were tuned on.
`weights` fits the rankers' weights to that half. The other parts report both halves.
"""

import argparse
import tempfile
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl
from openTSNE import TSNE
from scipy.spatial.distance import cdist
from sklearn.decomposition import PCA
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from benchmarks.bc5cdr import GROUPS, read_gold, score
from benchmarks.literature_labels import is_tuned_on
from benchmarks.literature_study import DATA, abstract_files, print_table, write_study
from reindicate.evidence.literature import rankers, validation
from reindicate.evidence.literature.drug_map import embed, load_drug_words
from reindicate.evidence.literature.profiles import Profiler
from reindicate.evidence.literature.topics import train_topics
from reindicate.evidence.text import Annotator, load_lexicon
from reindicate.warehouse import connect
from reindicate.warehouse.results import Run
from reindicate_flows.literature import prepare_corpus

SEED = 0
HALVES = {"held out": False, "tuned on": True}


class Experiment:
    def __init__(self, root: Path, small: bool):
        sizes = {"topics": [30], "iterations": 30} if small else {}
        self.folder, self.study = write_study(root, abstract_files(small), diseases=[], **sizes)
        self.settings = self.study.literature

    @cached_property
    def corpus(self):
        return prepare_corpus(Run(self.folder, self.study, "literature"), self.settings, {})[0]

    @cached_property
    def pairs(self):
        corpus, settings = self.corpus, self.settings
        left_out = validation.abstracts_of_known_uses(corpus).sum(axis=0) > 0
        topics = train_topics(
            corpus.counts, settings.topics[0], settings.iterations, SEED, left_out=left_out
        )
        return validation.blind_pairs(Profiler(corpus, topics.shares), settings, SEED)


def annotation(_):
    annotator = Annotator(load_lexicon(DATA / "text/mesh"))
    rows = []
    for part in ("Development", "Training"):
        documents, gold = read_gold(DATA, part)
        mentions = annotator.annotate(documents, nested=True)
        scored = [(label, group, mentions) for label, group in GROUPS.items()]
        scored.append(("Chemical, not nested", "chemical", mentions.filter(is_nested=False)))
        for label, group, found in scored:
            figures = zip(("Precision", "Recall", "F"), score(found, gold, group), strict=True)
            rows.append({"BC5CDR set": part, "Concepts": label, **dict(figures)})
    print_table(rows)


def ranking(experiment):
    trials = validation.run_trials(experiment.pairs, experiment.settings.z_threshold, SEED)
    tuned = is_tuned_on(experiment.corpus.profiles["id"])[trials["disease"].to_numpy()]
    print_table(
        [
            {"diseases": half, **row}
            for half, wanted in HALVES.items()
            for row in validation.summarise(trials.filter(tuned == wanted)).to_dicts()
        ]
    )


def weights(experiment):
    pairs = experiment.pairs
    cells = pairs.is_testable & is_tuned_on(experiment.corpus.profiles["id"])[pairs.diseases]
    scaled = rankers.scale_signals(pairs.signals, pairs.is_testable)
    for ranker, names in rankers.WEIGHTS.items():
        features = np.column_stack([scaled[name][cells] for name in names])
        model = LogisticRegression().fit(features, pairs.is_known[cells])
        print_table([{"ranker": ranker, **dict(zip(names, model.coef_[0].tolist(), strict=True))}])


def article_components(texts_of_drugs):
    """The article's steps as its code has them: dense, and with its own formula for PMI."""
    counts = CountVectorizer().fit_transform(texts_of_drugs).toarray().astype(np.float32)
    of_drug, of_word = counts.sum(axis=1, keepdims=True), counts.sum(axis=0)
    ratio = (counts / of_drug) / (of_word / counts.sum() * of_drug / counts.sum())
    pmi = np.log(ratio, out=np.zeros_like(ratio), where=counts > 0)
    n_components = min(80, len(counts))
    return PCA(n_components, random_state=SEED).fit_transform(
        StandardScaler().fit_transform(pmi.T).T
    )


def drug_map(experiment):
    corpus = experiment.corpus
    with connect(experiment.folder) as connection:
        drugs, words = load_drug_words(connection, corpus)
        texts = connection.sql("select record, text from literature.documents order by all").pl()
    modelled = texts.filter(pl.col("record").is_in(corpus.records))["text"]
    annotated = [modelled.gather(corpus.abstracts[[row]].indices) for row in drugs["profile"]]
    # The article looks for the capitalised name, letter for letter.
    tagged = [
        texts["text"].filter(texts["text"].str.contains(name, literal=True))
        for name in drugs["name"]
    ]
    kept = np.flatnonzero([len(each) for each in tagged])
    exact = article_components(" ".join(tagged[row]) for row in kept)
    spaces = {
        "reindicate": embed(words, SEED)[kept],
        "the article's recipe": exact,
        "the article's two plotted axes": TSNE(perplexity=20, n_iter=3000, random_state=SEED).fit(
            exact
        ),
        "the article's recipe on this annotator's abstracts": article_components(
            " ".join(each) for each in annotated
        )[kept],
    }
    has_code = drugs["atc_level_1"][kept].is_not_null().to_numpy()
    compared = drugs[kept].filter(has_code)
    codes, tuned = compared["atc_level_1"].to_numpy(), is_tuned_on(compared["id"])
    is_same = codes[:, None] == codes
    shares = {"chance": (is_same.sum(axis=1) - 1) / (len(codes) - 1)}
    for name, points in spaces.items():
        distances = cdist(*[np.asarray(points)[has_code]] * 2)
        np.fill_diagonal(distances, np.inf)
        shares[name] = np.take_along_axis(is_same, distances.argsort()[:, :5], 1).mean(axis=1)
    print_table(
        [
            {"Same ATC level 1 among five neighbours": name}
            | {
                f"{(tuned == wanted).sum()} drugs {half}": share[tuned == wanted].mean()
                for half, wanted in HALVES.items()
            }
            for name, share in shares.items()
        ]
    )


PARTS = {"annotation": annotation, "ranking": ranking, "map": drug_map, "weights": weights}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--small", action="store_true")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        experiment = Experiment(Path(scratch), arguments.small)
        for part in arguments.parts or ("annotation", "ranking", "map"):
            PARTS[part](experiment)
