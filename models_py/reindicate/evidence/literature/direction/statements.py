"""Statements: the places where a text names a drug and a disease, and the words around them."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from reindicate.evidence.literature.direction.cues import CUES
from reindicate.evidence.text.context.phrases import find_phrases
from reindicate.evidence.text.context.sentences import sentence_starts
from reindicate.evidence.text.context.tokens import Tokens

# Names are masked, so that what is learnt is about wording and holds for any drug.
MASKS = {"chemical": "DRUG", "disorder": "DISEASE"}
STEM_LENGTH = 6
CUE_OF_STEM = {word[:STEM_LENGTH]: cue for cue, words in CUES.items() for word in words.split()}
CONJUNCTIONS = ("and", "or", "nor")
WINDOW = 5
MAX_WORDS_BETWEEN = 15
MAX_PATH_WORDS = 4
MAX_QUOTED_CHARACTERS = 600
# A text that names more than this is a list or an index, whose pairs say nothing.
MAX_PAIRS_PER_TEXT = 2_000
N_TITLE_WORDS = 25


@dataclass(frozen=True)
class Statements:
    rows: pl.DataFrame
    """doc_id, drug_id, disease_id, sentence, and the numbers that `features` are keyed by.

    There is a row for each sentence that names both. A pair that shares only the text has one row,
    without a sentence.
    """
    features: dict[str, pl.DataFrame]
    """For each numbering column of `rows`: number, feature, value."""


def find_statements(
    documents: pl.DataFrame, mentions: pl.DataFrame, drug_ids: pl.Series | None = None
) -> Statements:
    """`documents` has doc_id and text; `mentions` has doc_id, concept_id, group, start and end.

    Every chemical counts as a drug, unless `drug_ids` says which do.
    """
    group = pl.col("group")
    is_drug = group == "chemical"
    if drug_ids is not None:
        is_drug &= pl.col("concept_id").is_in(drug_ids.implode())
    concepts = pl.col("concept_id")
    n_pairs = concepts.filter("is_drug").n_unique() * concepts.filter("is_disease").n_unique()
    mentions = (
        mentions.filter(group.is_in(MASKS))
        .with_columns(is_drug=is_drug, is_disease=group == "disorder")
        .filter(n_pairs.over("doc_id").is_between(1, MAX_PAIRS_PER_TEXT))
    )
    texts = documents.select("doc_id", "text").join(mentions, on="doc_id", how="semi")
    words, mentions = _masked_words(texts, mentions)
    mentions = mentions.filter(pl.col("is_drug") | pl.col("is_disease")).with_columns(
        mention=pl.int_range(pl.len()), subject=pl.struct("document", "concept_id").rank("dense")
    )
    rows = _pairs(mentions).with_columns(row=pl.int_range(pl.len()))
    around = _around(mentions, words)
    features = {
        "row": _between(rows.drop_nulls("sentence"), words, around),
        "drug_subject": _of_subjects(mentions.filter("is_drug"), around, "drug"),
        "disease_subject": _of_subjects(mentions.filter("is_disease"), around, "disease"),
        "document": _titles(words.filter(pl.col("document") < len(texts))),
    }
    text = pl.lit(texts["text"]).gather("document")
    rows = rows.join(_sentence_spans(words), on="sentence", how="left", maintain_order="left")
    quoted = text.str.slice("start", (pl.col("end") - pl.col("start")).fill_null(0))
    return Statements(
        rows.select(
            "doc_id",
            "drug_id",
            "disease_id",
            pl.when(pl.col("sentence").is_not_null())
            .then(quoted.str.strip_chars().str.head(MAX_QUOTED_CHARACTERS))
            .alias("sentence"),
            *features,
        ),
        features,
    )


def _masked_words(texts: pl.DataFrame, mentions: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The stems of all texts, a mention being one word, and the mentions with their `position`."""
    # A last word of its own keeps every position inside the words.
    tokens = Tokens.of(pl.concat([texts["text"], pl.Series(["end"])]))
    mentions = mentions.join(texts.select("doc_id").with_row_index("document"), on="doc_id")
    offsets = tokens.document_starts[mentions["document"].to_numpy()]
    first = np.searchsorted(tokens.ends, offsets + mentions["start"].to_numpy(), side="right")
    stop = np.searchsorted(tokens.starts, offsets + mentions["end"].to_numpy())
    depth = np.zeros(len(tokens) + 1, np.int32)
    np.add.at(depth, first + 1, 1)
    np.add.at(depth, np.maximum(stop, first + 1), -1)
    is_kept = np.cumsum(depth[:-1]) == 0

    stems = tokens.words.str.head(STEM_LENGTH)
    stems = stems.str.replace(r"^\d+$", "0").scatter(first, mentions["group"].replace(MASKS))
    document = np.searchsorted(tokens.document_starts, tokens.starts, side="right") - 1
    words = pl.DataFrame(
        {
            "word": stems,
            "document": document.astype(np.uint32),
            "sentence": np.cumsum(sentence_starts(tokens, find_phrases(tokens))[:-1]),
            "start": tokens.starts - tokens.document_starts[document],
        }
    )
    is_kept[is_kept] = ~words.filter(is_kept).select(_continues_list()).to_series().to_numpy()
    words = words.filter(is_kept)
    position = (np.cumsum(is_kept) - 1)[first]
    first_sentences = words["sentence"][words["document"].search_sorted(mentions["document"])]
    return words, mentions.with_columns(
        position=position, sentence=words["sentence"][position], first_sentence=first_sentences
    )


def _continues_list() -> pl.Expr:
    """A list of drugs or of diseases is one word, so that its verb is next to all of its items."""
    word, sentence = pl.col("word"), pl.col("sentence")

    def repeats(distance: int) -> pl.Expr:
        is_same = (word == word.shift(distance)) & (sentence == sentence.shift(distance))
        return (word.is_in(MASKS.values()) & is_same).fill_null(False)

    is_joined = repeats(2) & word.shift().is_in(CONJUNCTIONS).fill_null(False)
    return repeats(1) | is_joined | is_joined.shift(-1, fill_value=False)


def _sentence_spans(words: pl.DataFrame) -> pl.DataFrame:
    """Each sentence runs to the start of the next, so that it keeps its full stop."""
    start = pl.col("start")
    return words.filter(pl.col("sentence").diff().fill_null(1) > 0).select(
        "sentence",
        "start",
        end=pl.when(pl.col("document").diff(-1) == 0)
        .then(start.shift(-1))
        .otherwise(start + MAX_QUOTED_CHARACTERS),
    )


def _pairs(mentions: pl.DataFrame) -> pl.DataFrame:
    """In each sentence, the two mentions of a pair that are closest together."""
    drugs, diseases = (
        mentions.filter(f"is_{side}").select(
            "doc_id",
            "document",
            "sentence",
            pl.col("concept_id").alias(f"{side}_id"),
            pl.col("position", "mention", "subject").name.prefix(f"{side}_"),
        )
        for side in ("drug", "disease")
    )
    pair = ["drug_subject", "disease_subject"]
    close = (
        drugs.join(diseases, on=["doc_id", "document", "sentence"])
        .with_columns(distance=(pl.col("drug_position") - pl.col("disease_position")).abs())
        .sort("distance", "drug_position", "disease_position")
        .unique([*pair, "sentence"], keep="first")
    )
    drugs, diseases = (
        each.select("doc_id", "document", f"{side}_id", f"{side}_subject").unique()
        for side, each in (("drug", drugs), ("disease", diseases))
    )
    apart = drugs.join(diseases, on=["doc_id", "document"]).join(close, on=pair, how="anti")
    return pl.concat([close, apart], how="diagonal").sort(*pair, "sentence")


def _around(mentions: pl.DataFrame, words: pl.DataFrame) -> pl.DataFrame:
    """mention, feature: the words of its sentence that are next to each mention, or near it."""

    def word(offset: int) -> pl.Expr:
        position = (pl.col("position") + offset).clip(0, len(words) - 1)
        is_inside = pl.lit(words["sentence"]).gather(position) == pl.col("sentence")
        is_inside &= position == pl.col("position") + offset
        return pl.when(is_inside).then(pl.lit(words["word"]).gather(position))

    offsets = [offset for offset in range(-WINDOW, WINDOW + 1) if offset]
    near = mentions.select("mention", *(word(offset).alias(str(offset)) for offset in offsets))
    left, right = pl.col("-1").fill_null("."), pl.col("1").fill_null(".")
    features = (
        left + " _",
        "_ " + right,
        pl.format("{} {} _", "-2", left),
        pl.format("{} {} {} _", "-3", "-2", left),
        pl.format("_ {} {}", right, "2"),
        *(pl.col(str(offset)) + " ... _" for offset in offsets if offset < 0),
        *("_ ... " + pl.col(str(offset)) for offset in offsets if offset > 0),
    )
    parts = [near.select("mention", feature=each) for each in features]
    return pl.concat([*parts, _cues_around(mentions, words)]).drop_nulls()


def _cues_around(mentions: pl.DataFrame, words: pl.DataFrame) -> pl.DataFrame:
    """mention, feature: the cues anywhere in its sentence, and again those that are close."""
    gap = pl.col("position") - pl.col("place")
    side = pl.when(gap > 0).then(pl.lit("after")).otherwise(pl.lit("before"))
    cues = (
        words.select(
            "sentence",
            place=pl.int_range(pl.len()),
            cue=pl.col("word").replace_strict(CUE_OF_STEM, default=None),
        )
        .drop_nulls()
        .join(mentions.select("mention", "sentence", "position"), on="sentence")
        .with_columns(feature=pl.format("{} cue {}", side, "cue"))
    )
    close = cues.filter(gap.abs() <= WINDOW).with_columns(feature="close " + pl.col("feature"))
    return pl.concat([cues, close]).select("mention", "feature").unique()


def _between(rows: pl.DataFrame, words: pl.DataFrame, around: pl.DataFrame) -> pl.DataFrame:
    """What one sentence says: the words between the two mentions, and those around each."""
    ends = "drug_position", "disease_position"
    is_drug_first = pl.col("drug_position") < pl.col("disease_position")
    rows = rows.with_columns(
        order=pl.when(is_drug_first).then(pl.lit("drug first")).otherwise(pl.lit("disease first"))
    )
    between = (
        rows.filter(pl.col("distance") <= MAX_WORDS_BETWEEN + 1)
        .select(
            "row",
            "order",
            "distance",
            position=pl.int_ranges(pl.min_horizontal(ends), pl.max_horizontal(ends)),
        )
        .explode("position")
        .with_columns(
            word=pl.lit(words["word"]).gather("position"),
            following=pl.lit(words["word"]).gather(pl.col("position") + 1),
        )
    )
    paths = (
        between.filter(pl.col("distance") <= MAX_PATH_WORDS + 1)
        .group_by("row", "order")
        .agg(pl.col("following").str.join(" "))
    )
    cues = (
        between.with_columns(cue=pl.col("following").replace_strict(CUE_OF_STEM, default=None))
        .drop_nulls("cue")
        .group_by("row", "order")
        .agg(
            pl.col("cue").unique().sort().str.join(" and "),
            is_near=pl.col("distance").first() <= WINDOW,
        )
    )
    log_distance = (pl.col("distance") + 1).log(2).cast(pl.Int32)
    parts = (
        rows.select("row", feature=pl.format("{}, distance: {}", "order", log_distance)),
        paths.select("row", feature=pl.format("{}, path: {}", "order", "following")),
        cues.select("row", feature=pl.format("{}, cues: {}", "order", "cue")),
        cues.filter("is_near").select("row", feature="near cues: " + pl.col("cue")),
        between.select("row", feature=pl.format("{}: {}", "order", "following")),
        between.select("row", feature=pl.format("{}: {} {}", "order", "word", "following")),
        *(
            rows.join(around, left_on=f"{side}_mention", right_on="mention").select(
                "row", feature=f"{side} here: " + pl.col("feature")
            )
            for side in ("drug", "disease")
        ),
    )
    return pl.concat(parts).select(number="row", feature="feature", value=1.0)


def _of_subjects(mentions: pl.DataFrame, around: pl.DataFrame, side: str) -> pl.DataFrame:
    """How the whole text speaks of a drug or disease: the words around all of its mentions."""
    sentence = pl.col("sentence")
    mentions = mentions.with_columns(
        n=pl.len().over("subject"), place=sentence - pl.col("first_sentence")
    )
    subjects = mentions.group_by("subject").agg(pl.col("n").first(), pl.col("place").min())
    shape = (
        subjects.select(
            number="subject",
            feature=pl.format(f"{side} {name}: {{}}", (pl.col(column) + 1).log(2).cast(pl.Int32)),
            value=1.0,
        )
        for name, column in (("mentions", "n"), ("first named", "place"))
    )
    wording = mentions.join(around, on="mention").select(
        number="subject", feature=f"{side}: " + pl.col("feature"), value=pl.col("n") ** -0.75
    )
    return pl.concat([*shape, wording])


def _titles(words: pl.DataFrame) -> pl.DataFrame:
    place = pl.int_range(pl.len()).over("document")
    first = words.filter(pl.col("sentence") == pl.col("sentence").min().over("document"))
    return first.filter(place < N_TITLE_WORDS).select(
        number="document", feature="title: " + pl.col("word"), value=1.0
    )
