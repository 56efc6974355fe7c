"""Drugs ranked for each disease, diseases for each drug, and the harms that are set apart."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array

from reindicate.evidence.literature import rankers
from reindicate.evidence.literature.corpus import Corpus, Matrix, Rows
from reindicate.evidence.literature.profiles import Profiler, Profiles, bootstrap, sample
from reindicate.evidence.literature.scores import (
    CLOSENESS,
    TOP,
    hub_penalties,
    shipped_weights,
    stated_score,
)
from reindicate.evidence.literature.stated import Stated, weigh_statements
from reindicate.runners import Progress, ignore_progress
from reindicate.study.literature import Literature

# A z-score only compares a disease's drugs, and some drug always comes first. So a candidate that
# is not said to treat the disease must also reach this cosine of concept profiles.
MIN_CANDIDATE_COSINE = 0.4
Draw = Callable[[csr_array, int, np.random.Generator], csr_array]
Flags = NDArray[np.bool_]


@dataclass(frozen=True)
class Rankings:
    table: pl.DataFrame
    """The mart's columns, `record` of the sentence, and `drug` and `disease`, which are positions
    in the two sets of profiles. It holds every harm too."""
    drugs: Profiles
    diseases: Profiles


@dataclass(frozen=True)
class Comparison:
    """Drug by disease, from one draw of each profile's abstracts. Ingredients precede classes."""

    drugs: Profiles
    diseases: Profiles
    is_ingredient: Flags
    signals: rankers.Signals

    def closeness(self, ranker: str) -> Matrix:
        # Classes stand on the ingredients' scale, so that even a lone class has a z-score.
        among = self.is_ingredient[:, None]
        scores = rankers.score(ranker, self.signals, among)
        return scores if ranker == "paper" else rankers.standardise(scores, among)


def compare(
    profiler: Profiler, settings: Literature, draw: Draw, random: np.random.Generator
) -> Comparison:
    corpus = profiler.corpus
    ingredients, classes, diseases = (
        corpus.rows(kind, min_abstracts=settings.min_abstracts)
        for kind in ("ingredient", "class", "disease")
    )
    drugs = np.concatenate([ingredients, classes])
    abstracts = draw(corpus.abstracts, settings.max_abstracts, random)
    of_drugs, of_diseases, of_used = (
        profiler.profiles(rows, abstracts[rows])
        for rows in (drugs, diseases, rankers.used_diseases(corpus))
    )
    signals = rankers.signals(corpus, of_drugs, of_diseases, of_used)
    return Comparison(of_drugs, of_diseases, np.isin(drugs, ingredients), signals)


def rank_pairs(
    profiler: Profiler,
    statements: pl.DataFrame,
    settings: Literature,
    seed: int,
    progress: Progress = ignore_progress,
) -> Rankings:
    """Every drug for the study's diseases, and the top 15 in each direction for all the rest."""
    corpus, random = profiler.corpus, np.random.default_rng(seed)
    is_paper = settings.ranker == "paper"
    compared = compare(profiler, settings, sample, random)
    drugs, diseases = compared.drugs.rows, compared.diseases.rows
    is_ingredient = compared.is_ingredient
    closeness = compared.closeness(settings.ranker)
    stated = weigh_statements(
        statements,
        corpus,
        compared.drugs[is_ingredient],
        compared.diseases,
        closeness[is_ingredient],
    )
    of_members = _mean_of_members(corpus, drugs, is_ingredient)

    is_known = corpus.uses[drugs][:, diseases].toarray() > 0
    is_contraindicated = corpus.contraindications[drugs][:, diseases].toarray() > 0
    is_harm = is_contraindicated.copy()
    is_harm[is_ingredient] |= stated.has("causes") & ~is_known[is_ingredient]
    is_remedy = is_known | (of_members @ stated.has("treats") >= 0.5)
    # What is close to a side effect most likely causes it, though no abstract may say so.
    is_suspect = stated.is_side_effect & ~is_remedy & (not is_paper)
    is_scaled = ~is_harm | is_paper
    is_ranked = is_scaled & ~is_suspect

    weight, shift = 1.0, np.float32(0)
    if not is_paper:
        weight, own = shipped_weights()[CLOSENESS], stated_score(stated.signals)
        own -= own.mean(axis=0)
        own -= hub_penalties(weight * closeness[is_ingredient] + own, is_ranked[is_ingredient])
        shift = of_members @ own
    scores = weight * closeness + shift

    def ranks_of(scores: Matrix) -> Rows:
        ranks = np.empty(scores.shape, np.int64)
        for level in (is_ingredient, ~is_ingredient):
            ranks[level] = _ranks(scores[level], is_ranked[level])
        return ranks

    n_in_top = np.zeros(scores.shape, np.int16)
    for done in range(settings.resamples):
        again = compare(profiler, settings, sample if is_paper else bootstrap, random)
        n_in_top += is_ranked & (ranks_of(weight * again.closeness(settings.ranker) + shift) <= TOP)
        progress((done + 1) / settings.resamples)

    z_scores = -rankers.standardise(scores, is_ingredient[:, None] & is_scaled)
    is_convincing = is_paper | _is_convincing(stated, compared.signals["headings"], of_members)
    is_harmless = (of_members @ is_harm[is_ingredient] < 0.5) & ~is_suspect
    ranks, disease_ranks = ranks_of(scores), _ranks(scores.T, is_ranked.T).T
    n_ranked = [is_ranked[level].sum(axis=0) for level in (is_ingredient, ~is_ingredient)]
    is_study_disease = corpus.profiles["is_study_disease"].gather(diseases).to_numpy()
    columns = {
        "rank": ranks,
        "n_ranked": np.where(is_ingredient[:, None], *n_ranked),
        "disease_rank": disease_ranks,
        "score": scores,
        "z_score": z_scores,
        "is_candidate": (z_scores <= settings.z_threshold) & is_convincing & is_harmless,
        "kl_divergence": -compared.signals["topics"],
        "top_15_share": n_in_top / settings.resamples,
        "is_known_indication": is_known,
        "is_contraindicated": is_contraindicated,
        "is_harm": is_harm,
        "is_ranked": is_ranked,
    }
    is_top = is_ranked & ((ranks <= TOP) | (disease_ranks <= TOP))
    # The closest suspects show why a side effect's list is short.
    is_top |= is_suspect & (_ranks(scores, is_suspect & ~is_harm & is_ingredient[:, None]) <= TOP)
    kept = np.nonzero(is_study_disease | is_harm | is_top)
    cells = pl.DataFrame(
        {"drug": kept[0], "disease": kept[1]}
        | {name: values[kept] for name, values in columns.items()}
    )
    return Rankings(
        _named(cells, corpus, drugs, diseases, stated), compared.drugs, compared.diseases
    )


def _mean_of_members(corpus: Corpus, drugs: Rows, is_ingredient: Flags) -> csr_array:
    """Drug by ingredient: each ingredient is itself, and a class the mean of its ranked members."""
    members = corpus.members[drugs] @ corpus.members[drugs[is_ingredient]].T
    return csr_array(members / members.sum(axis=1).clip(min=1)[:, None])


def _is_convincing(stated: Stated, cosines: Matrix, of_members: csr_array) -> Flags:
    is_close = (cosines >= MIN_CANDIDATE_COSINE) & (of_members @ stated.may_harm < 0.5)
    return is_close | (of_members @ stated.has("treats") >= 0.5)


def _named(
    cells: pl.DataFrame, corpus: Corpus, drugs: Rows, diseases: Rows, stated: Stated
) -> pl.DataFrame:
    rows, columns = drugs[cells["drug"]], diseases[cells["disease"]]
    drug, disease = corpus.profiles[rows], corpus.profiles[columns]
    directions = stated.pairs.with_columns(
        pl.col("drug", "disease").cast(pl.Int64),
        analogue_name=corpus.profiles["name"].gather(drugs).gather(stated.pairs["analogue"]),
    )
    is_ingredient = pl.col("level") == "ingredient"
    return (
        cells.with_columns(
            pl.when("is_ranked").then(pl.col("rank", "disease_rank")),
            pl.when(corpus.has_uses).then(pl.col("is_known_indication", "is_contraindicated")),
            disease_id=disease["id"],
            disease_name=disease["name"],
            is_study_disease=disease["is_study_disease"],
            level=drug["kind"],
            drug_id=drug["id"],
            drug_name=drug["name"],
            drug_key=drug["drug_key"],
            n_drug_abstracts=drug["n_abstracts"],
            n_disease_abstracts=disease["n_abstracts"],
            n_shared_abstracts=corpus.shared[rows, columns].astype(np.int64),
        )
        .join(directions, on=["drug", "disease"], how="left")
        .with_columns(pl.col("direction").fill_null(pl.when(is_ingredient).then(pl.lit("unclear"))))
        .drop("is_ranked", "analogue")
        .sort(
            *(~pl.col("is_study_disease"), "disease_name", "disease_id", ~is_ingredient),
            *("rank", "drug_id"),
            nulls_last=True,
        )
    )


def _ranks(scores: Matrix, is_ranked: Flags) -> Rows:
    """Down each column, 1 for the highest. Cells that are not ranked come last."""
    order = np.argsort(np.where(is_ranked, -scores, np.inf), axis=0, kind="stable")
    ranks = np.empty_like(order)
    np.put_along_axis(ranks, order, np.arange(1, len(scores) + 1)[:, None], axis=0)
    return ranks
