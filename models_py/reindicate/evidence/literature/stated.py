"""What the abstracts state about each ranked drug and disease, and about their near relatives."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl
from duckdb import DuckDBPyConnection
from scipy.sparse import csr_array
from sklearn.preprocessing import normalize

from reindicate.evidence.literature.corpus import Corpus, Matrix, Rows, sparse
from reindicate.evidence.literature.direction import pair_directions, read_directions
from reindicate.evidence.literature.direction.classifier import DIRECTIONS
from reindicate.evidence.literature.direction.pairs import MIN_LEAN
from reindicate.evidence.literature.profiles import TINY, Profiles
from reindicate.evidence.literature.rankers import Signals, standardise
from reindicate.runners import Runner

ABSTRACTS_AT_ONCE = 8_000
STATEMENTS_AT_ONCE = 500_000
N_SIMILAR_DISEASES = 5
# Added to the sum of the analogues' weights, so that one distant analogue carries little.
ANALOGUE_PRIOR = 0.2
MIN_ANALOGUE_COSINE = 0.5
# How many close analogues must agree. A wrong "treats" is the costlier mistake.
MIN_ANALOGUES = {"treats": 2, "causes": 1}
# One case report is not carried to a whole class.
MIN_CARRIED_ABSTRACTS = 2
MIN_DISPUTING_ABSTRACTS = 0.5
MIN_OFTEN_CAUSED_SHARE = 0.5
# Six drugs that cause a disease and none that treats it, or twelve and one.
MIN_SIDE_EFFECT_SHARE = 0.85
RIDGE = 2
# Added to a signal's spread, so that a trace of evidence does not stand out where none is.
SIMILAR_FLOOR, OTHERS_FLOOR = 0.03, 0.003
Batch = tuple[pl.DataFrame, pl.DataFrame]


@dataclass(frozen=True)
class Stated:
    """`drug` and `disease` are positions among the ranked ingredients and diseases."""

    pairs: pl.DataFrame
    """drug, disease, direction, record, sentence, and the analogue that the sentence is about."""
    signals: Signals
    may_harm: np.ndarray
    """Pairs whose closeness may well come from harm, to judge by the pair or by the disease."""
    is_side_effect: np.ndarray
    """For each disease, whether many drugs are said to cause it, and hardly any treats it."""

    def has(self, direction: str) -> np.ndarray:
        return _has(self.pairs, direction, self.may_harm.shape)


def read_statements(connection: DuckDBPyConnection, corpus: Corpus, runner: Runner) -> pl.DataFrame:
    """The output of `read_directions` for all abstracts, with their records as doc_id."""
    return pl.concat(runner(_read_batch, drug_ids(corpus), abstract_batches(connection, corpus)))


def drug_ids(corpus: Corpus) -> pl.Series:
    return corpus.profiles.filter(kind="ingredient")["id"]


def abstract_batches(connection: DuckDBPyConnection, corpus: Corpus) -> Iterator[Batch]:
    """Documents and their mentions. A protein that is a drug counts as a chemical."""
    concept_id = pl.col("concept_id")
    studied = corpus.profiles.filter("is_study_disease")["id"]
    groups = corpus.concepts.select(
        concept_id,
        group=pl.when(concept_id.is_in(drug_ids(corpus).implode()))
        .then(pl.lit("chemical"))
        .when(concept_id.is_in(studied.implode()))
        .then(pl.lit("disorder"))
        .otherwise("group"),
    )
    for first in range(0, len(corpus.records), ABSTRACTS_AT_ONCE):
        records = corpus.records[first : first + ABSTRACTS_AT_ONCE]
        documents, mentions = (
            connection.sql(
                f"select record as doc_id, {columns} where record between ? and ?",
                params=[int(records[0]), int(records[-1])],
            ).pl()
            for columns in (
                "text from literature.documents",
                'concept_id, start, "end" from literature.mentions',
            )
        )
        yield documents, mentions.join(groups, on="concept_id", maintain_order="left")


def weigh_statements(
    statements: pl.DataFrame, corpus: Corpus, drugs: Profiles, diseases: Profiles, closeness: Matrix
) -> Stated:
    """`drugs` are ingredients. What is said of a subtype also counts for the broader disease."""
    exact, pairs = _pair_tables(statements, corpus, drugs.rows, diseases.rows)
    shape = len(drugs.rows), len(diseases.rows)
    (exact_treats, exact_causes), (treats, causes) = (
        [np.log1p(sparse(table["drug", "disease", each], shape).toarray()) for each in DIRECTIONS]
        for table in (exact, pairs)
    )
    likeness = _analogues(corpus, drugs)
    analogues = likeness / (likeness.sum(axis=1, keepdims=True) + ANALOGUE_PRIOR)
    similar = _similar_diseases(diseases)
    n_abstracts = corpus.profiles["n_abstracts"].gather(drugs.rows).to_numpy()
    like_others, every = _from_other_drugs(exact_treats + treats), np.array(True)
    lean, n_shared = (
        sparse(pairs["drug", "disease", each], shape).toarray() for each in ("lean", "n_abstracts")
    )
    is_treating, is_causing = (_has(pairs, each, shape) for each in DIRECTIONS)
    harm_share = _harm_share(is_treating, is_causing)
    signals = {
        "treats": treats,
        "causes": causes,
        "analogues_treat": analogues @ treats,
        "analogues_cause": analogues @ causes,
        "treats_similar_diseases": standardise(exact_treats @ similar.T, every, SIMILAR_FLOOR),
        "causes_similar_diseases": exact_causes @ similar.T,
        "treated_like_others": standardise(like_others, every, OTHERS_FLOOR),
        # The more a pair leans to harm, the more of its closeness comes from that harm.
        "closeness_through_harm": closeness.clip(min=0) * lean.clip(max=0),
        # Where most drugs cause the disease, to be named with it is a bad sign unless as a remedy.
        "named_with_side_effect": np.log1p(n_shared) * harm_share,
        "treats_side_effect": treats * harm_share,
        "drug_abstracts": np.broadcast_to(np.log(n_abstracts, dtype=np.float32)[:, None], shape),
    }
    is_known = corpus.uses[drugs.rows][:, diseases.rows].toarray() > 0
    listed_harm_share = _harm_share(is_treating | is_known, is_causing & ~is_known)
    is_disputed = (np.expm1(causes) >= MIN_DISPUTING_ABSTRACTS) & (lean < MIN_LEAN)
    return Stated(
        _with_carried(pairs, likeness),
        signals,
        may_harm=(lean < 0) | is_disputed | (listed_harm_share >= MIN_OFTEN_CAUSED_SHARE),
        is_side_effect=listed_harm_share >= MIN_SIDE_EFFECT_SHARE,
    )


def _has(pairs: pl.DataFrame, direction: str, shape: tuple[int, int]) -> np.ndarray:
    return sparse(pairs.filter(direction=direction)["drug", "disease"], shape).toarray() > 0


def _harm_share(is_treating: np.ndarray, is_causing: np.ndarray) -> Matrix:
    """For each disease, the share of causes among the drugs with a direction, and one more."""
    n_causing = is_causing.sum(axis=0)
    return (n_causing / (n_causing + is_treating.sum(axis=0) + 1)).astype(np.float32)


def _read_batch(drugs: pl.Series, batch: Batch) -> pl.DataFrame:
    return read_directions(*batch, drugs)


def _pair_tables(
    statements: pl.DataFrame, corpus: Corpus, drugs: Rows, diseases: Rows
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """`pair_directions` by position: for each disease alone, and with its subtypes."""
    drug_of, exact = (
        corpus.profiles[rows].select("id").with_row_index("position") for rows in (drugs, diseases)
    )
    subtypes = corpus.ancestors.join(exact, left_on="ancestor_id", right_on="id")
    with_subtypes = pl.concat([exact, subtypes.select("position", id="concept_id")])
    ranked = statements.join(drug_of, left_on="drug_id", right_on="id").with_columns(
        drug_id="position"
    )
    n_parts = 1 + len(ranked) // STATEMENTS_AT_ONCE

    def table(disease_of: pl.DataFrame) -> pl.DataFrame:
        parts = (
            ranked.filter(pl.col("drug_id") % n_parts == part)
            .join(disease_of.rename({"position": "disease"}), left_on="disease_id", right_on="id")
            .with_columns(disease_id="disease")
            for part in range(n_parts)
        )
        return pl.concat(map(pair_directions, parts)).rename(
            {"drug_id": "drug", "disease_id": "disease", "doc_id": "record"}
        )

    return table(exact), table(with_subtypes)


def _analogues(corpus: Corpus, drugs: Profiles) -> Matrix:
    """Drug by drug: the cosine of their concept profiles if they share a class, and otherwise 0."""
    classes = corpus.members[drugs.rows] @ corpus.members[corpus.rows("class", min_abstracts=0)].T
    likeness = (drugs.headings @ drugs.headings.T) * ((classes @ classes.T).toarray() > 0)
    np.fill_diagonal(likeness, 0)
    return likeness


def _similar_diseases(diseases: Profiles) -> csr_array:
    """Disease by disease: weights on each one's most similar others, which add up to 1."""
    likeness = diseases.likeness(diseases) ** 2
    np.fill_diagonal(likeness, 0)
    least = np.sort(likeness, axis=1)[:, -min(N_SIMILAR_DISEASES, len(likeness)), None]
    likeness *= likeness >= least
    return csr_array(likeness / (likeness.sum(axis=1, keepdims=True) + TINY))


def _from_other_drugs(treats: Matrix) -> Matrix:
    """Each drug's row as a ridge regression on all other drugs' rows predicts it.

    One inverse gives every drug's regression, as in the recommender EASE (Steck 2019).
    """
    rows = normalize(treats)
    inverse = np.linalg.inv(rows @ rows.T + RIDGE * np.eye(len(rows), dtype=np.float32))
    weights = -inverse / np.diag(inverse)[:, None]
    np.fill_diagonal(weights, 0)
    return weights @ rows


def _with_carried(pairs: pl.DataFrame, likeness: Matrix) -> pl.DataFrame:
    """An unclear pair takes the direction that its close analogues agree on, unless it leans the
    other way itself. The sentence is then that of the closest of them."""
    drug, analogue = np.nonzero(likeness >= MIN_ANALOGUE_COSINE)
    close = pl.DataFrame(
        {"drug": drug, "analogue": analogue, "likeness": likeness[drug, analogue]}
    ).cast({"drug": pl.UInt32, "analogue": pl.UInt32})
    pair, direction = ["drug", "disease"], pl.col("direction")
    quotes = pairs.select(*pair, direction, "record", "sentence", "n_abstracts")
    clear = quotes.remove(direction="unclear")
    lean = pl.col("lean").fill_null(0)
    carried = (
        close.join(clear, left_on="analogue", right_on="drug")
        .filter(
            direction.n_unique().over(pair) == 1,
            pl.col("n_abstracts").sum().over(pair) >= MIN_CARRIED_ABSTRACTS,
            pl.len().over(pair) >= direction.replace_strict(MIN_ANALOGUES, return_dtype=pl.UInt32),
        )
        .join(pairs.select(*pair, "lean"), on=pair, how="left")
        .filter(pl.when(direction == "treats").then(lean >= 0).otherwise(lean <= 0))
        .sort(-pl.col("likeness"), "analogue")
        .drop("likeness", "lean")
    )
    by_priority = pl.concat([clear, carried, quotes], how="diagonal")
    return by_priority.unique(pair, keep="first").drop("n_abstracts")
