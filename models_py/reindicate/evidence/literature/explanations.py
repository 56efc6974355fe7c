"""Why a drug ranks high: the topics and concepts that it shares with the disease, and abstracts."""

from collections.abc import Iterator

import numpy as np
import polars as pl
from duckdb import DuckDBPyConnection

from reindicate.evidence.literature.corpus import Corpus, Matrix, Rows, row_of
from reindicate.evidence.literature.profiles import rarity
from reindicate.evidence.literature.rankings import Rankings
from reindicate.evidence.literature.scores import TOP
from reindicate.evidence.literature.topics import Topics
from reindicate.warehouse.stored import frame_schema

N_SHARED_TOPICS = 3
N_SHARED_CONCEPTS = 8
N_CITATIONS = 3
N_CHART_TOPICS = 5
N_LABEL_CONCEPTS = 6
PAIR = ["disease_id", "drug_id", "position"]


def explain(
    connection: DuckDBPyConnection, corpus: Corpus, topics: Topics, rankings: Rankings
) -> dict[str, pl.DataFrame]:
    """The ranking's marts. The top 15 are explained for the study's diseases, or else for all.

    Any drug may be a screen's candidate, so each has abstracts to read for the study's diseases.
    """
    is_studied = pl.col("is_study_disease")
    is_top = ((pl.col("rank") <= TOP) & (is_studied | ~is_studied.any())).fill_null(False)
    cited = rankings.table.with_columns(is_top=is_top).filter(pl.col("is_top") | is_studied)
    cited = cited.with_columns(
        drug_profile=pl.lit(pl.Series(rankings.drugs.rows)).gather("drug"),
        disease_profile=pl.lit(pl.Series(rankings.diseases.rows)).gather("disease"),
    )
    of_drug = rankings.drugs.topics[cited["drug"].to_numpy()]
    of_disease = rankings.diseases.topics[cited["disease"].to_numpy()]
    citations = _citations(connection, cited, corpus, topics, np.minimum(of_drug, of_disease))
    rows = cited["is_top"].arg_true().to_numpy()
    top, of_drug, of_disease = cited[rows], of_drug[rows], of_disease[rows]
    return _ranking_tables(connection, rankings) | {
        "literature_topics": _topics(corpus, topics),
        "literature_shared_topics": _shared_topics(top, of_drug, of_disease),
        "literature_topic_shares": _topic_shares(top, of_drug, of_disease),
        "literature_shared_concepts": _shared_concepts(top, corpus),
        "literature_citations": citations,
    }


def _largest(values: Matrix, n: int) -> Rows:
    return np.argsort(-values, axis=-1, kind="stable")[..., :n]


def _topics(corpus: Corpus, topics: Topics) -> pl.DataFrame:
    names = corpus.concepts["name"]
    labels = ["; ".join(names.gather(row)) for row in _largest(topics.concepts, N_LABEL_CONCEPTS)]
    shares = topics.shares.mean(axis=0, dtype=np.float64)
    return pl.DataFrame({"label": labels, "corpus_share": shares}).with_row_index("topic_id")


def _shared_topics(top: pl.DataFrame, of_drug: Matrix, of_disease: Matrix) -> pl.DataFrame:
    largest = _largest(np.minimum(of_drug, of_disease), N_SHARED_TOPICS)
    pair, position = np.indices(largest.shape).reshape(2, -1)
    return top[pair].select(
        *PAIR[:2],
        position=position + 1,
        topic_id=largest.ravel(),
        drug_share=of_drug[pair, largest.ravel()],
        disease_share=of_disease[pair, largest.ravel()],
    )


def _topic_shares(top: pl.DataFrame, of_drug: Matrix, of_disease: Matrix) -> pl.DataFrame:
    largest = _largest(of_disease, N_CHART_TOPICS)
    pair, topic = np.repeat(np.arange(len(top)), largest.shape[1]), largest.ravel()
    cells = (
        top[pair]
        .with_columns(topic_id=topic, share=of_drug[pair, topic], own=of_disease[pair, topic])
        .filter(level="ingredient")
    )
    diseases = cells.filter(rank=1).with_columns(
        drug_id="disease_id", drug_name="disease_name", rank=pl.col("rank") - 1, share="own"
    )
    return pl.concat([diseases, cells]).select(
        "disease_id",
        "topic_id",
        "share",
        profile_id="drug_id",
        profile_name="drug_name",
        position="rank",
    )


def _shared_concepts(top: pl.DataFrame, corpus: Corpus) -> pl.DataFrame:
    """A concept's weight is the smaller of the two sides' shares of abstracts, times its rarity."""
    is_named = corpus.counts.sign()
    weights = rarity(is_named.sum(axis=0), is_named.shape[0])
    sizes = np.diff(corpus.abstracts.indptr).clip(min=1).astype(np.float32)
    shares = ((corpus.abstracts @ is_named) * weights / sizes[:, None]).tocsr()
    # No drug may be ranked at all, for a disease that is a side effect.
    parts = [top.clear().with_columns(concept=0, weight=0.0).select(*PAIR[:2], "concept", "weight")]
    for (disease,), pairs in top.group_by("disease_profile", maintain_order=True):
        drugs = pairs["drug_profile"].to_numpy()
        shared = np.minimum(shares[drugs].toarray(), shares[[disease]].toarray())
        shared[corpus.members[drugs].nonzero()] = shared[:, row_of(corpus.members, disease)] = 0
        largest = np.argpartition(-shared, min(N_SHARED_CONCEPTS, shared.shape[1]) - 1, axis=1)
        largest = largest[:, :N_SHARED_CONCEPTS]
        pair, concept = np.repeat(np.arange(len(pairs)), largest.shape[1]), largest.ravel()
        parts.append(pairs[pair].select(*PAIR[:2], concept=concept, weight=shared[pair, concept]))
    named = corpus.concepts.select(
        pl.col("concept").cast(pl.Int64), "concept_id", concept_name="name"
    )
    return (
        pl.concat(parts, how="vertical_relaxed")
        .filter(pl.col("weight") > 0)
        .join(named, on="concept")
        .sort(*PAIR[:2], -pl.col("weight"), "concept")
        .with_columns(position=pl.int_range(1, pl.len() + 1).over(PAIR[:2]))
        .drop("concept")
    )


def _citations(
    connection: DuckDBPyConnection,
    top: pl.DataFrame,
    corpus: Corpus,
    topics: Topics,
    shared_topics: Matrix,
) -> pl.DataFrame:
    """Cite the abstracts richest in the shared topics, among those that name both or only one."""

    def chosen() -> Iterator[tuple[str, str, int, str, int]]:
        pairs = top.select(*PAIR[:2], "drug_profile", "disease_profile").iter_rows()
        for (disease_id, drug_id, drug, disease), shared in zip(pairs, shared_topics, strict=True):
            of_drug, of_disease = row_of(corpus.abstracts, drug), row_of(corpus.abstracts, disease)
            names_both = np.isin(of_drug, row_of(corpus.abstracts_with_subtypes, disease))
            groups = {
                "names_both": of_drug[names_both],
                "drug": of_drug[~names_both],
                "disease": of_disease[~np.isin(of_disease, of_drug)],
            }
            main = _largest(shared, N_SHARED_TOPICS)
            for relation, abstracts in groups.items():
                fit = np.sqrt(topics.shares[abstracts[:, None], main]) @ shared[main]
                records = corpus.records[abstracts[_largest(fit, N_CITATIONS)]].tolist()
                for position, record in enumerate(records, start=1):
                    yield disease_id, drug_id, position, relation, record

    cited = pl.DataFrame(list(chosen()), [*PAIR, "relation", "record"], orient="row")
    return cited.join(_documents(connection, cited), "record", maintain_order="left").drop("record")


def _ranking_tables(connection: DuckDBPyConnection, rankings: Rankings) -> dict[str, pl.DataFrame]:
    """The marts of the ranking and of its harms, with the source of each quoted sentence."""
    sources = _documents(connection, rankings.table).select("record", "doc_id", "pmid")
    table = rankings.table.join(sources, on="record", how="left", maintain_order="left")
    table = table.drop("record", "drug", "disease")
    return {
        "literature_rankings": table.filter(
            pl.col("is_study_disease") | pl.col("rank").is_not_null() | ~pl.col("is_harm")
        ),
        "literature_harms": table.filter("is_harm").select(list(frame_schema("literature_harms"))),
    }


def _documents(connection: DuckDBPyConnection, cited: pl.DataFrame) -> pl.DataFrame:
    connection.register("cited", cited.select("record").to_arrow())
    documents = connection.sql(
        """
        select record, doc_id, pmid, coalesce(title, left(text, 150)) as title, year
        from literature.documents where record in (from cited)
        """
    ).pl()
    connection.unregister("cited")
    return documents
