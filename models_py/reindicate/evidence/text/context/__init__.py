"""NegEx and ConText: whether a mention is negated, whom it is about, and when."""

import numpy as np
import polars as pl

from reindicate.evidence.text.context.judging import judge_mentions
from reindicate.evidence.text.context.phrases import Spans
from reindicate.evidence.text.context.tokens import Tokens

__all__ = ["CONTEXT_SCHEMA", "add_context"]

CONTEXT_SCHEMA = pl.Schema(
    {
        "negated": pl.Boolean,
        "experiencer": pl.String,
        "temporality": pl.String,
        "is_lab_value": pl.Boolean,
        "sentence": pl.Int32,
    }
)
# Bounds memory, and is large enough to spread the cost of each call.
_CHUNK_BYTES = 4_000_000


def add_context(documents: pl.DataFrame, mentions: pl.DataFrame) -> pl.DataFrame:
    """Add the columns of `CONTEXT_SCHEMA` to mentions, keeping their order.

    `documents` has a unique `doc_id` and `text`; `mentions` has `doc_id`, `group` and the character
    offsets `start` and `end`. Mentions in one sentence of a document share a number in `sentence`.
    """
    if mentions.is_empty():
        return mentions.hstack(CONTEXT_SCHEMA.to_frame())
    texts = documents.select("doc_id", "text").join(mentions, on="doc_id", how="semi")
    texts = texts.with_columns(
        chunk=pl.col("text").str.len_bytes().cast(pl.Int64).cum_sum() // _CHUNK_BYTES
    ).with_columns(document=pl.int_range(pl.len()).over("chunk"))
    located = (
        mentions.select("doc_id", "start", "end", is_drug=pl.col("group") == "chemical")
        .with_row_index("row")
        .join(texts.drop("text"), on="doc_id", maintain_order="left", validate="m:1")
        .partition_by("chunk", as_dict=True)
    )
    judged = [
        _judge_chunk(chunk["text"], located[key])
        for key, chunk in texts.partition_by("chunk", as_dict=True).items()
    ]
    return mentions.hstack(pl.concat(judged).sort("row").drop("row"))


def _judge_chunk(texts: pl.Series, mentions: pl.DataFrame) -> pl.DataFrame:
    # The extra word gives a position to a final mention that is made only of symbols.
    tokens = Tokens.of(pl.concat([texts, pl.Series(["end"])]))
    offsets = tokens.document_starts[mentions["document"].to_numpy()]
    first = np.searchsorted(tokens.ends, offsets + mentions["start"].to_numpy(), side="right")
    stop = np.searchsorted(tokens.starts, offsets + mentions["end"].to_numpy())
    is_drug = mentions["is_drug"].to_numpy()
    return judge_mentions(tokens, Spans(first, stop), is_drug).with_columns(mentions["row"])
