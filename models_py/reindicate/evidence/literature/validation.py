"""The paper's test: does a disease's true drug stand out among nine random ones?"""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array

from reindicate.evidence.literature import rankers
from reindicate.evidence.literature.corpus import Corpus, Matrix, Rows
from reindicate.evidence.literature.profiles import Profiler, sample
from reindicate.study.literature import Literature

N_RANDOM_DRUGS = 9
N_REPEATS = 10
PAIRS_AT_ONCE = 1000
RANKERS = ("combined", "text", "paper", "popularity")
TRIALS = {
    "ranker": pl.String,
    "drug": pl.Int64,
    "disease": pl.Int64,
    **dict.fromkeys(("is_first", "share_beaten", "is_found", "n_false"), pl.Float64),
}


@dataclass(frozen=True)
class BlindPairs:
    """Drug by disease, each pair seen without the abstracts that name both."""

    drugs: Rows
    diseases: Rows
    signals: rankers.Signals
    n_drug_abstracts: Matrix
    is_testable: NDArray[np.bool_]
    is_known: NDArray[np.bool_]


def abstracts_of_known_uses(corpus: Corpus) -> csr_array:
    """Disease by abstract: those that name it, or a subtype, with one of its known drugs."""
    ingredients = corpus.rows("ingredient", min_abstracts=1)
    with_its_drugs = corpus.uses[ingredients].T @ corpus.abstracts[ingredients]
    return csr_array(with_its_drugs * corpus.abstracts_with_subtypes).sign()


def blind_pairs(profiler: Profiler, settings: Literature, seed: int) -> BlindPairs:
    """Pairs among drugs and diseases with a known use. Train the topics without those uses."""
    corpus, random = profiler.corpus, np.random.default_rng(seed)

    def profiles(rows: Rows, abstracts: csr_array) -> rankers.Profiles:
        return profiler.profiles(rows, sample(abstracts, settings.max_abstracts, random))

    # Random drugs have a use too, or merely having one would give the true drug away.
    drugs = corpus.rows("ingredient", min_abstracts=settings.min_abstracts)
    drugs = drugs[np.diff(corpus.uses.indptr)[drugs] > 0]
    diseases = corpus.rows("disease", min_abstracts=settings.min_abstracts)
    diseases = np.intersect1d(diseases, corpus.uses[drugs].indices)
    of_drugs, of_diseases = corpus.abstracts[drugs], corpus.abstracts[diseases]
    with_subtypes = corpus.abstracts_with_subtypes[diseases]

    used = rankers.used_diseases(corpus)
    used_profiles = profiles(used, _without_other_uses(corpus, used))
    signals = rankers.signals(
        corpus, profiles(drugs, of_drugs), profiles(diseases, of_diseases), used_profiles
    )
    shared = (of_drugs @ with_subtypes.T).toarray()
    overlapping = np.argwhere(shared)
    for first in range(0, len(overlapping), PAIRS_AT_ONCE):
        drug, disease = overlapping[first : first + PAIRS_AT_ONCE].T
        blind = rankers.signals(
            corpus,
            profiles(drugs[drug], _without(of_drugs[drug], with_subtypes[disease])),
            profiles(diseases[disease], _without(of_diseases[disease], of_drugs[drug])),
            used_profiles,
            rankers.row_by_row,
        )
        for name, values in blind.items():
            signals[name][drug, disease] = values
    n_of_drug = of_drugs.sum(axis=1)[:, None] - shared
    n_of_disease = of_diseases.sum(axis=1) - (of_drugs @ of_diseases.T).toarray()
    return BlindPairs(
        drugs,
        diseases,
        signals,
        n_of_drug,
        is_testable=np.minimum(n_of_drug, n_of_disease) >= settings.min_abstracts,
        is_known=corpus.uses[drugs][:, diseases].toarray() > 0,
    )


def run_trials(pairs: BlindPairs, z_threshold: float, seed: int) -> pl.DataFrame:
    """One row per ranker, known pair and repeat. Every ranker meets the same random drugs."""
    random = np.random.default_rng(seed)
    line_ups, columns = [], []
    for drug, disease in np.argwhere(pairs.is_known & pairs.is_testable):
        others = np.flatnonzero(pairs.is_testable[:, disease] & ~pairs.is_known[:, disease])
        for _ in range(N_REPEATS if len(others) >= N_RANDOM_DRUGS else 0):
            line_ups.append([drug, *random.choice(others, N_RANDOM_DRUGS, replace=False)])
            columns.append(disease)
    if not line_ups:
        return pl.DataFrame(schema=TRIALS)
    rows = np.array(line_ups).T
    trials = []
    for ranker in RANKERS:
        if ranker == "popularity":
            scores = np.log(pairs.n_drug_abstracts[rows, columns])
        else:
            scores = rankers.score(ranker, pairs.signals, pairs.is_testable)[rows, columns]
        is_candidate = -rankers.standardise(scores, np.array(True)) <= z_threshold
        beaten, tied = (scores[1:] < scores[0]).sum(axis=0), (scores[1:] == scores[0]).sum(axis=0)
        trial = {
            "ranker": ranker,
            "drug": pairs.drugs[rows[0]],
            "disease": pairs.diseases[columns],
            "is_first": (beaten + tied == N_RANDOM_DRUGS) / (1 + tied),
            "share_beaten": (beaten + tied / 2) / N_RANDOM_DRUGS,
            "is_found": is_candidate[0],
            "n_false": is_candidate[1:].sum(axis=0),
        }
        trials.append(pl.DataFrame(trial).cast(pl.Schema(TRIALS)))
    return pl.concat(trials)


def summarise(trials: pl.DataFrame) -> pl.DataFrame:
    sensitivity, n_false = pl.col("is_found").mean(), pl.col("n_false").mean()
    return trials.group_by("ranker", maintain_order=True).agg(
        n_pairs=pl.struct("drug", "disease").n_unique(),
        top_1_share=pl.col("is_first").mean(),
        auc=pl.col("share_beaten").mean(),
        accuracy=(sensitivity + N_RANDOM_DRUGS - n_false) / (1 + N_RANDOM_DRUGS),
        balanced_accuracy=(sensitivity + 1 - n_false / N_RANDOM_DRUGS) / 2,
        precision=(sensitivity / (sensitivity + n_false)).fill_nan(None),
    )


def _without(abstracts: csr_array, others: csr_array) -> csr_array:
    return abstracts - abstracts * others


def _without_other_uses(corpus: Corpus, diseases: Rows) -> csr_array:
    """An abstract on a tested pair must not make that disease resemble the drug's other uses."""
    of_uses = abstracts_of_known_uses(corpus)
    abstracts = corpus.abstracts[diseases]
    # Uses of a broader or narrower disease may stay, since those are never compared with it.
    n_other_uses = abstracts * of_uses.sum(axis=0) - abstracts * (
        corpus.related[diseases] @ of_uses
    )
    return _without(abstracts, csr_array(n_other_uses > 0))
