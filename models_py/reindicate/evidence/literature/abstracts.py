"""Abstracts and their mentions, as tables of the warehouse."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import polars as pl
from duckdb import DuckDBPyConnection

import reindicate
from reindicate.errors import ReindicateError
from reindicate.evidence.literature.names import Vocabulary
from reindicate.evidence.text import Annotator, read_documents, standing_records
from reindicate.evidence.text.documents import list_files
from reindicate.fingerprints import files_fingerprint, fingerprint
from reindicate.runners import Runner, run_in_threads
from reindicate.study import StudyFolder
from reindicate.study.literature import Literature


def abstract_files(folder: StudyFolder, settings: Literature) -> list[Path]:
    paths = [folder.resolve(path) for path in settings.documents]
    fetched = folder.resolve(settings.fetch.folder)
    if any(fetched.glob("*.xml.gz")):
        paths.append(fetched)
    if not paths:
        raise ReindicateError(
            "study.yml: there are no abstracts; name files in literature.documents, "
            "or run `reindicate literature fetch`"
        )
    return list(dict.fromkeys(list_files(paths)))


def store_abstracts(
    connection: DuckDBPyConnection,
    files: Sequence[Path],
    vocabulary: Vocabulary,
    runner: Runner = run_in_threads,
) -> dict[str, int]:
    """Annotate the files, unless that was done already, and count what became of their records."""
    stamp = _fingerprint(files, vocabulary)
    stored = connection.sql(
        "select measure, value from literature.readings where fingerprint = ? order by rowid",
        params=[stamp],
    ).fetchall()
    if stored:
        return dict(stored)
    for table in ("readings", "documents", "mentions"):
        connection.execute(f"delete from literature.{table}")
    counts = _annotate(connection, files, vocabulary, runner)
    # Written last, so that an interrupted reading is never taken for a whole one.
    readings = pl.DataFrame({"measure": counts.keys(), "value": counts.values()})
    insert(connection, "readings", readings.with_columns(fingerprint=pl.lit(stamp)))
    return counts


def insert(connection: DuckDBPyConnection, table: str, rows: pl.DataFrame) -> None:
    connection.register("new_rows", rows.to_arrow())
    connection.execute(f"insert into literature.{table} by name from new_rows")
    connection.unregister("new_rows")


def _annotate(
    connection: DuckDBPyConnection, files: Sequence[Path], vocabulary: Vocabulary, runner: Runner
) -> dict[str, int]:
    # Without a PMID, two files may number their records alike, so the text counts too.
    identity = pl.coalesce("pmid", pl.concat_str("doc_id", "text", separator="\n")).hash()
    has_abstract = (pl.col("text").str.strip_chars() != "") & pl.col("text").ne_missing(
        pl.col("title")
    )
    parts = []

    def stored_texts() -> Iterator[pl.DataFrame]:
        for batch in read_documents(files):
            batch = batch.with_columns(
                identity=identity, has_abstract=has_abstract.fill_null(False)
            )
            parts.append(batch.select("record", "version", "identity", "^is_.*$", "has_abstract"))
            abstracts = batch.filter("has_abstract")
            columns = "record", "doc_id", "pmid", "year", "title", "text"
            insert(connection, "documents", abstracts.select(columns))
            yield abstracts.select("text", doc_id="record")

    for mentions in runner(Annotator.annotate, vocabulary.annotator, stored_texts()):
        insert(connection, "mentions", mentions.drop("group").rename({"doc_id": "record"}))
    if not any(part["has_abstract"].any() for part in parts):
        raise ReindicateError(f"{files[0]}: holds no abstracts; check literature.documents")
    records = pl.concat(parts)
    stands = pl.col("record").is_in(standing_records(records, "identity").implode())
    # Another file may hold the article as it was before its retraction.
    is_retracted = stands & pl.col("is_retracted").any().over("identity")
    kept = stands & ~is_retracted
    connection.register("withdrawn", records.filter(~kept).select("record").to_arrow())
    for table in ("documents", "mentions"):
        connection.execute(f"delete from literature.{table} where record in (from withdrawn)")
    connection.unregister("withdrawn")
    return records.select(
        pl.len().alias("records read"),
        (~stands).sum().alias("records repeated, revised or deleted"),
        is_retracted.sum().alias("records retracted"),
        (kept & ~pl.col("has_abstract")).sum().alias("records without an abstract"),
        (kept & pl.col("has_abstract")).sum().alias("abstracts"),
    ).row(0, named=True)


def _fingerprint(files: Sequence[Path], vocabulary: Vocabulary) -> str:
    """The annotator's code counts among the files, so that an upgrade annotates afresh."""
    code = files_fingerprint(
        Path(reindicate.__file__).parent,
        *("terminology/*.py", "evidence/text/*.py", "evidence/literature/abstracts.py"),
    )
    stamps = [(file, file.stat().st_size, file.stat().st_ctime_ns) for file in files]
    terms = vocabulary.lexicon.terms.with_row_index().hash_rows().sum()
    return fingerprint(code, stamps, terms)
