"""One direction for a pair, from all that is said of it."""

import polars as pl

PAIR = ("drug_id", "disease_id")
# Added to both sides, so that one doubtful abstract leans little.
PRIOR = 0.3
MIN_LEAN = 0.6
MIN_MEAN_PROBABILITY = 0.4
MIN_SENTENCE_PROBABILITY = 0.5


def pair_directions(statements: pl.DataFrame) -> pl.DataFrame:
    """One row per drug_id and disease_id in the output of `read_directions`.

    `treats` and `causes` are the expected numbers of its `n_abstracts` texts that say so, and
    `lean` is the log of their ratio. `direction` is "unclear" unless one side prevails and a
    sentence says so. `sentence` and `doc_id` give the clearest sentence for the stronger side.
    """
    treats, causes, lean = pl.col("treats"), pl.col("causes"), pl.col("lean")
    pairs = (
        statements.group_by(*PAIR, "doc_id")
        .agg(treats.mean(), causes.mean())
        .group_by(PAIR)
        .agg(treats.sum(), causes.sum(), n_abstracts=pl.len())
        .with_columns(lean=((treats + PRIOR) / (causes + PRIOR)).log())
    )
    probability = pl.when(lean > 0).then(treats).otherwise(causes)
    quotes = (
        statements.drop_nulls("sentence")
        .join(pairs.select(*PAIR, lean), on=PAIR)
        .select(*PAIR, "doc_id", "sentence", probability=probability)
        .sort(-pl.col("probability"), "doc_id", "sentence")
        .unique(PAIR, keep="first")
    )
    is_clear = (
        (lean.abs() >= MIN_LEAN)
        & (probability >= MIN_MEAN_PROBABILITY * pl.col("n_abstracts"))
        & (pl.col("probability") >= MIN_SENTENCE_PROBABILITY)
    )
    side = pl.when(lean > 0).then(pl.lit("treats")).otherwise(pl.lit("causes"))
    return (
        pairs.join(quotes, on=PAIR, how="left")
        .with_columns(direction=pl.when(is_clear).then(side).otherwise(pl.lit("unclear")))
        .drop("probability")
        .sort(PAIR)
    )
