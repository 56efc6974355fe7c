"""Drugs ranked for each disease, and diseases for each drug."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array

from reindicate.evidence.literature import rankers
from reindicate.evidence.literature.corpus import Matrix, Rows
from reindicate.evidence.literature.profiles import Profiler, Profiles, bootstrap, sample
from reindicate.study.literature import Literature

TOP = 15
Draw = Callable[[csr_array, int, np.random.Generator], csr_array]


@dataclass(frozen=True)
class Rankings:
    table: pl.DataFrame
    """The mart's columns, and `drug` and `disease`: positions in the two sets of profiles."""
    drugs: Profiles
    diseases: Profiles


def rank_pairs(
    profiler: Profiler,
    settings: Literature,
    has_uses: bool,
    seed: int,
    progress: Callable[[float], None] = lambda share: None,
) -> Rankings:
    """Every drug for the study's diseases, and the top 15 in each direction for all the rest."""
    corpus, random = profiler.corpus, np.random.default_rng(seed)
    drugs = corpus.rows("ingredient", "class", min_abstracts=settings.min_abstracts)
    diseases = corpus.rows("disease", min_abstracts=settings.min_abstracts)
    used = rankers.used_diseases(corpus)
    is_ingredient = (corpus.profiles["kind"].gather(drugs) == "ingredient").to_numpy()
    # Classes stand on the ingredients' scale, so that even a lone class has a z-score.
    among = is_ingredient[:, None]

    def compare(draw: Draw) -> tuple[Profiles, Profiles, rankers.Signals]:
        abstracts = draw(corpus.abstracts, settings.max_abstracts, random)
        of = [profiler.profiles(rows, abstracts[rows]) for rows in (drugs, diseases, used)]
        return of[0], of[1], rankers.signals(corpus, of[0], of[1], of[2])

    n_in_top = np.zeros((len(drugs), len(diseases)), np.int16)
    for done in range(settings.resamples):
        signals = compare(sample if settings.ranker == "paper" else bootstrap)[2]
        scores = rankers.score(settings.ranker, signals, among)
        n_in_top += _ranks_within_level(scores, is_ingredient) <= TOP
        progress((done + 1) / (settings.resamples + 1))

    drug_profiles, disease_profiles, signals = compare(sample)
    scores = rankers.score(settings.ranker, signals, among)
    ranks, disease_ranks = _ranks_within_level(scores, is_ingredient), _ranks(scores.T).T
    is_study_disease = corpus.profiles["is_study_disease"].gather(diseases).to_numpy()
    kept = np.nonzero(is_study_disease | (ranks <= TOP) | (disease_ranks <= TOP))
    drug, disease = corpus.profiles[drugs[kept[0]]], corpus.profiles[diseases[kept[1]]]
    z_scores = -rankers.standardise(scores, among)[kept]
    pair = drugs[kept[0]], diseases[kept[1]]
    table = pl.DataFrame(
        {
            "drug": kept[0],
            "disease": kept[1],
            "disease_id": disease["id"],
            "disease_name": disease["name"],
            "is_study_disease": disease["is_study_disease"],
            "level": drug["kind"],
            "drug_id": drug["id"],
            "drug_name": drug["name"],
            "drug_key": drug["drug_key"],
            "rank": ranks[kept],
            "n_ranked": np.where(is_ingredient, is_ingredient.sum(), (~is_ingredient).sum())[
                kept[0]
            ],
            "disease_rank": disease_ranks[kept],
            "score": scores[kept],
            "z_score": z_scores,
            "is_candidate": z_scores <= settings.z_threshold,
            "kl_divergence": -signals["topics"][kept],
            "top_15_share": n_in_top[kept] / settings.resamples,
            "n_drug_abstracts": drug["n_abstracts"],
            "n_disease_abstracts": disease["n_abstracts"],
            "n_shared_abstracts": corpus.shared[pair].astype(np.int64),
            "is_known_indication": corpus.uses[pair] > 0 if has_uses else None,
        }
    ).cast({"is_known_indication": pl.Boolean})
    order = ~pl.col("is_study_disease"), "disease_name", "disease_id", pl.col("level") == "class"
    return Rankings(table.sort(*order, "rank"), drug_profiles, disease_profiles)


def _ranks(scores: Matrix) -> Rows:
    """Down each column, 1 for the highest."""
    order = np.argsort(-scores, axis=0, kind="stable")
    ranks = np.empty_like(order)
    np.put_along_axis(ranks, order, np.arange(1, len(scores) + 1)[:, None], axis=0)
    return ranks


def _ranks_within_level(scores: Matrix, is_ingredient: NDArray[np.bool_]) -> Rows:
    ranks = np.empty(scores.shape, np.int64)
    for level in (is_ingredient, ~is_ingredient):
        ranks[level] = _ranks(scores[level])
    return ranks
