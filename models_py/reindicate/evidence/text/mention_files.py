"""Annotate files of documents into one Parquet file of mentions."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from reindicate.atomic import make_folder, replacing
from reindicate.errors import ReindicateError
from reindicate.evidence.text.annotator import Annotator
from reindicate.evidence.text.context import add_context
from reindicate.evidence.text.documents import read_documents, standing_records


@dataclass(frozen=True)
class Annotated:
    n_documents: int
    n_empty: int
    n_withdrawn: int
    """PubMed records that were revised or deleted, and the deletions themselves."""
    n_mentions: int


def annotate_files(documents: Iterable[Path], annotator: Annotator, out: Path) -> Annotated:
    """The file appears whole or not at all, and only its owner can read it: notes are private."""
    make_folder(out.parent)
    with replacing(out) as draft:
        parts: list[Path] = []
        citations, n_records, n_empty = [], 0, 0
        for batch in read_documents(documents):
            parts.append(draft.with_name(f"{len(parts)}.part"))
            _mentions(batch, annotator).write_parquet(parts[-1], compression="lz4")
            from_pubmed = batch.filter(pl.col("version").is_not_null())
            citations.append(from_pubmed.select("record", "pmid", "version", "is_deleted"))
            n_records += len(batch)
            n_empty += len(batch.filter(pl.col("text").fill_null("") == "", ~pl.col("is_deleted")))
        if not n_records:
            raise ReindicateError("the documents' files hold no records; check the path")
        index = pl.concat(citations)
        standing = standing_records(index, "pmid").implode()
        withdrawn = index["record"].filter(~index["record"].is_in(standing))
        mentions = pl.scan_parquet(parts, glob=False, hive_partitioning=False)
        kept = mentions.filter(~pl.col("record").is_in(withdrawn.implode())).drop("record")
        kept.sink_parquet(draft)
        n_mentions = pl.scan_parquet(draft, glob=False).select(pl.len()).collect().item()
        draft.chmod(0o600)
    return Annotated(n_records - len(withdrawn), n_empty, len(withdrawn), n_mentions)


def _mentions(batch: pl.DataFrame, annotator: Annotator) -> pl.DataFrame:
    # Users' ids may repeat, so rows stand in for them until the end.
    documents = batch.select("text").with_row_index("doc_id")
    found = annotator.annotate(documents, nested=True).with_row_index("row")
    # A nested chemical shares the context of the name around it, but is not said to be given.
    nested = found.filter("is_nested").with_columns(temporality=pl.lit("hypothetical"))
    mentions = (
        pl.concat([add_context(documents, found.filter(is_nested=False)), nested], how="diagonal")
        .sort("row")
        .fill_null(strategy="forward")
        .select(pl.exclude("row", "sentence", "is_nested"), "is_nested")
    )
    return mentions.with_columns(batch.select("doc_id", "record")[mentions["doc_id"]])
