"""The NegEx test kit (Chapman and colleagues), split into a part for tuning and a held-out part."""

import re
import zlib
from pathlib import Path

import polars as pl

from reindicate.evidence.text.context import add_context


def judge_kit(shared_data: Path) -> pl.DataFrame:
    """The kit's rows with our judgements. A concept that is not in its sentence is affirmed."""
    kit = pl.read_csv(shared_data / "text/negex_kit/kit.tsv.gz", separator="\t").with_row_index(
        "doc_id"
    )
    spans = [
        (row["doc_id"], *match.span())
        for row in kit.iter_rows(named=True)
        if (match := _locate(row["concept"], row["sentence"]))
    ]
    mentions = pl.DataFrame(
        spans, schema={"doc_id": pl.UInt32, "start": pl.Int64, "end": pl.Int64}, orient="row"
    )
    judged = add_context(
        kit.select("doc_id", text="sentence"), mentions.with_columns(group=pl.lit("disorder"))
    )
    return (
        kit.rename({"temporality": "true_temporality", "experiencer": "true_experiencer"})
        .join(judged, on="doc_id", how="left", maintain_order="left")
        .with_columns(
            pl.col("negated").fill_null(False),
            pl.col("temporality").fill_null("recent"),
            is_held_out=pl.Series([_is_held_out(sentence) for sentence in kit["sentence"]]),
        )
    )


def f_score(truth: pl.Series, predicted: pl.Series) -> float:
    return 2 * (truth & predicted).sum() / (truth.sum() + predicted.sum())


def _locate(concept: str, sentence: str) -> re.Match[str] | None:
    """The kit writes the concept in capitals where it is meant."""
    pattern = r"\s+".join(map(re.escape, concept.upper().split()))
    return re.search(pattern, sentence) or re.search(pattern, sentence, re.IGNORECASE)


def _is_held_out(sentence: str) -> bool:
    """By sentence, since the kit repeats one for each of its concepts."""
    return zlib.crc32(" ".join(sentence.lower().split()).encode()) % 2 == 1
