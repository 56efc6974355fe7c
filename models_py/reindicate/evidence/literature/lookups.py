"""Questions put to the latest published literature run."""

import difflib

import polars as pl
from duckdb import DuckDBPyConnection

from reindicate.errors import ReindicateError

CAUTION = "Closeness in the literature can also mean a side effect or a contraindication."
HEADINGS = {"drug_name": "Drug", "disease_name": "Disease"}


def similar_drugs(results: DuckDBPyConnection, drug: str, top: int) -> pl.DataFrame:
    return (
        _rows_of(results, "drug_neighbours", "drug", drug)
        .sort("rank")
        .head(top)
        .select(Rank="rank", Drug="neighbour_name", Similarity=pl.col("similarity").round(3))
    )


def drugs_for(results: DuckDBPyConnection, disease: str, top: int) -> pl.DataFrame:
    rows = _rows_of(results, "literature_rankings", "disease", disease)
    return ranking_lines(
        _leading(rows.filter(level="ingredient"), "rank", top), "rank", "drug_name"
    )


def diseases_for(results: DuckDBPyConnection, drug: str, top: int) -> pl.DataFrame:
    rows = _rows_of(results, "literature_rankings", "drug", drug)
    return ranking_lines(_leading(rows, "disease_rank", top), "disease_rank", "disease_name")


def ranking_lines(rankings: pl.DataFrame, rank: str, name: str) -> pl.DataFrame:
    return rankings.select(
        pl.col(rank).alias("Rank"),
        pl.col(name).alias(HEADINGS[name]),
        pl.col("z_score").cast(pl.Float64).round(2).alias("z"),
        pl.format("{}%", (100 * pl.col("top_15_share")).round().cast(pl.Int32)).alias("In top 15"),
        pl.col("n_shared_abstracts").alias("Abstracts with both"),
        pl.when("is_known_indication").then(pl.lit("yes")).otherwise(pl.lit("")).alias("Known use"),
    )


def _leading(rows: pl.DataFrame, rank: str, top: int) -> pl.DataFrame:
    """Past the top 15 only some pairs are kept, and a list with gaps would mislead."""
    return rows.sort(rank).filter(pl.col(rank) == pl.int_range(1, pl.len() + 1)).head(top)


def _rows_of(results: DuckDBPyConnection, mart: str, subject: str, wanted: str) -> pl.DataFrame:
    known = []
    if results.sql("from duckdb_views() where view_name = ?", params=[f"latest_{mart}"]).fetchall():
        query = f"select distinct {subject}_id, {subject}_name from latest_{mart} order by all"
        known = results.sql(query).fetchall()
    if not known:
        raise ReindicateError("the results hold no such table; run `reindicate literature rank`")
    ids = {spelling.lower(): pair[0] for pair in known for spelling in pair}
    spelling = " ".join(wanted.lower().split())
    if spelling not in ids:
        containing = sorted((each for each in ids if spelling in each), key=len)
        close = dict.fromkeys([*containing[:3], *difflib.get_close_matches(spelling, ids)])
        advice = (
            f"did you mean {' or '.join(map(repr, close))}?" if close else "use its lexicon name"
        )
        raise ReindicateError(f"no {subject} named {wanted!r} has enough abstracts; {advice}")
    return results.sql(f"from latest_{mart} where {subject}_id = ?", params=[ids[spelling]]).pl()
