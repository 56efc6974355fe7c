"""Documents, streamed from PubMed XML, JSON Lines, CSV or Parquet."""

from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

import polars as pl

from reindicate.errors import ReindicateError
from reindicate.evidence.text.pubmed import read_citations
from reindicate.ingest.files import column_names, read_table_batches
from reindicate.ingest.files.scans import table_suffix

BATCH_ROWS = 8_000
SUFFIXES = (".xml", ".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".parquet")
TABLE_COLUMNS = ("id", "pmid", "text", "title", "abstract", "year")
CITATION = {
    "pmid": pl.String,
    "version": pl.Int32,
    "is_deleted": pl.Boolean,
    "title": pl.String,
    "abstract": pl.String,
    "year": pl.Int32,
    "is_retracted": pl.Boolean,
}


def list_files(paths: Iterable[Path], suffixes: tuple[str, ...] = SUFFIXES) -> list[Path]:
    """A folder stands for its files in name order, which is the order of PubMed's updates."""
    files = []
    for path in paths:
        if not path.exists():
            raise ReindicateError(f"{path}: no such file or folder; check the path")
        inside = sorted(path.iterdir()) if path.is_dir() else []
        inside = [
            file for file in inside if table_suffix(file) in suffixes and file.name[0] not in ".~"
        ]
        if path.is_dir() and not inside:
            raise ReindicateError(f"{path}: holds no file that ends in {', '.join(suffixes)}")
        files += inside or [path]
    return files


def read_documents(paths: Iterable[Path]) -> Iterator[pl.DataFrame]:
    """Batches of record, doc_id, pmid, version, is_deleted, is_retracted, year, title and text.

    `record` counts from 0 across all files. `text` is the record's own, or its title and abstract
    with one space between. A later record may revise or delete an earlier: see `standing_records`.
    """
    n_records = 0
    for path in list_files(paths):
        for batch in _from_xml(path) if table_suffix(path) == ".xml" else _from_table(path):
            yield batch.select(
                (pl.int_range(pl.len(), dtype=pl.Int64) + n_records).alias("record"),
                *("doc_id", "pmid", "version", "is_deleted", "is_retracted", "year", "title"),
                text=pl.coalesce("text", _title_and_abstract()),
            )
            n_records += len(batch)


def standing_records(records: pl.DataFrame, identity: str) -> pl.Series:
    """Of the records that share an identity, the last of the highest version not since deleted."""
    return (
        records.select("record", "is_deleted", pl.col("version").fill_null(1), identity)
        .unique([identity, "version"], keep="last")
        .filter(~pl.col("is_deleted"))
        .sort("version")
        .unique(identity, keep="last")["record"]
        .sort()
    )


def _title_and_abstract() -> pl.Expr:
    parts = pl.col("title", "abstract").replace("", None)
    return pl.concat_str(parts, separator=" ", ignore_nulls=True)


def _from_xml(path: Path) -> Iterator[pl.DataFrame]:
    citations = read_citations(path)
    while batch := list(islice(citations, BATCH_ROWS)):
        yield pl.DataFrame(batch, schema=CITATION, orient="row").with_columns(
            doc_id="pmid", text=pl.lit(None, pl.String)
        )


def _require_columns(path: Path) -> None:
    present = set(column_names(path, TABLE_COLUMNS))
    if not (present & {"id", "pmid"} and present & {"text", "abstract"}):
        raise ReindicateError(
            f"{path}: documents need the column id, and either text or title and abstract"
        )


def _from_table(path: Path) -> Iterator[pl.DataFrame]:
    n_rows = 0
    for table in read_table_batches(path, (), TABLE_COLUMNS, BATCH_ROWS):
        batch = table.with_columns(pl.col("id", "pmid", "year").str.strip_chars().replace("", None))
        batch = batch.with_columns(
            doc_id=pl.coalesce("id", "pmid"),
            pmid=pl.coalesce("pmid", pl.col("id").str.extract(r"^(?i)pmid: ?(\d+)$")),
            year=pl.col("year").str.extract(r"\b(\d{4})\b").cast(pl.Int32, strict=False),
            version=pl.lit(None, pl.Int32),
            is_deleted=False,
            is_retracted=False,
        )
        # Opening a file costs a pass over it, so its columns are only looked up in case of doubt.
        n_texts = batch["text"].count() + batch["abstract"].count()
        if not n_rows and not (n_texts and batch["doc_id"].count()):
            _require_columns(path)
        if batch["doc_id"].has_nulls():
            number = n_rows + batch["doc_id"].is_null().arg_true()[0] + 1
            raise ReindicateError(f"{path}: record {number} has no id; give every record one")
        n_rows += len(batch)
        yield batch
    if not n_rows:
        _require_columns(path)
