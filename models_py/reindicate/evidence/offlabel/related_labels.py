"""Indications that a known use names in other words, and that are therefore not off label.

A table says "erosive esophagitis" or "chemotherapy-induced nausea and vomiting" where notes say
"reflux esophagitis" or "nausea and vomiting". Both functions return disease_key, indication_id.
"""

import polars as pl

from reindicate.evidence.text import Lexicon
from reindicate.terminology.diseases import QUALIFIERS, VAGUE_WORDS, DiseaseMatcher, disease_words

# "Erosive esophagitis" speaks for every esophagitis, but "skin infection" not for every infection.
MAX_VARIANTS = 10
_BEFORE_CAUSE = r"(?i)^.* (?:from|with|due to|secondary to|in) "
_ORGAN_SYSTEM = r"(?i)\b(?:disease|disorder)s\b"


def related_in_hierarchy(
    uses: pl.DataFrame, indications: pl.Series, lexicon: Lexicon, matcher: DiseaseMatcher
) -> pl.DataFrame:
    """`indications` are ids of `lexicon`. `matcher` finds the disorders that the user listed."""
    labels = uses.select("disease_key", "disease_name").unique()
    places = matcher.link(uses, "narrower").select("disease_key", "concept_id")
    # "Metastasis from cancer of the colon" also names that cancer.
    causes = labels.with_columns(pl.col("disease_name").str.replace(_BEFORE_CAUSE, ""))
    causes = causes.join(matcher.match_names(causes["disease_name"], "narrower"), "disease_name")
    own = pl.concat([places, causes.select(places.columns)]).unique()

    disorders = lexicon.terms.filter(group="disorder")
    names = disorders.filter("is_name").select("concept_id", "term")
    ancestry = lexicon.ancestors(names["concept_id"])
    above = own.join(ancestry, on="concept_id").select("disease_key", concept_id="ancestor_id")
    listed = ancestry.join(matcher.identifiers, on="concept_id", how="semi")
    few = listed.group_by("ancestor_id").len().filter(pl.col("len") <= MAX_VARIANTS)
    below = places.rename({"concept_id": "ancestor_id"}).join(
        ancestry.join(few, on="ancestor_id", how="semi"), on="ancestor_id"
    )
    in_line = pl.concat([own, above, below.select(own.columns)])

    parents = own.join(lexicon.parents, on="concept_id").select(
        "disease_key", concept_id="parent_id"
    )
    kinds = above.join(names.filter(~pl.col("term").str.contains(_ORGAN_SYSTEM)), on="concept_id")
    wordings = [
        labels.select("disease_key", term="disease_name"),
        # A parent of schizophrenia is "Schizophrenia Spectrum and Other Psychotic Disorders".
        pl.concat([own, parents]).join(disorders, on="concept_id")["disease_key", "term"],
        # Ventricular tachycardia is an arrhythmia, and so a "ventricular arrhythmia".
        kinds.join(labels, on="disease_key").select(
            "disease_key", term=pl.format("{} {}", "disease_name", "term")
        ),
    ]
    wanted = names.filter(pl.col("concept_id").is_in(indications.implode()))
    # A procedure such as "spinal anesthesia" is not in the hierarchy, so its last word stands in.
    unplaced = labels.join(places, on="disease_key", how="anti")["disease_key"]
    last_words = wanted.filter(pl.col("concept_id").is_in(unplaced.implode())).with_columns(
        pl.col("term").str.extract(r"(?i) (an[a]?esthesia|sedation|analgesia)$")
    )
    as_indication = {"concept_id": "indication_id"}
    in_words = related_in_wording(
        pl.concat(wordings), pl.concat([wanted, last_words]).rename(as_indication)
    )
    in_line = in_line.join(wanted, on="concept_id", how="semi").rename(as_indication)
    return pl.concat([in_line, in_words]).unique()


def related_in_wording(labels: pl.DataFrame, indications: pl.DataFrame) -> pl.DataFrame:
    """The pairs where a `term` of the label has every word of a `term` of the indication."""
    wanted = _words(indications["term"]).with_columns(n_words=pl.len().over("term"))
    contained = (
        wanted.join(_words(labels["term"]).rename({"term": "label"}), on="word")
        .group_by("term", "label", "n_words")
        .len()
        .filter(pl.col("len") == pl.col("n_words"))
    )
    return (
        contained.join(indications, on="term")
        .join(labels, left_on="label", right_on="term")
        .select("disease_key", "indication_id")
        .unique()
    )


def _words(terms: pl.Series) -> pl.DataFrame:
    """term, word: the words that tell one disease from another."""
    # "Small cell" is not among the words of "non-small cell".
    joined = pl.col("term").str.replace_all(r"(?i)\bnon[- ]", "non")
    words = terms.unique().drop_nulls().to_frame("term").with_columns(word=disease_words(joined))
    return words.explode("word").filter(
        ~pl.col("word").is_in(f"{QUALIFIERS} {VAGUE_WORDS}".split())
    )
