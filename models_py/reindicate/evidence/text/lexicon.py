"""A lexicon: concepts, the terms that name them, and their hierarchy."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import polars as pl

GROUPS = ("anatomy", "chemical", "disorder", "gene", "physiology")
NO_PARENTS = pl.DataFrame(schema={"concept_id": pl.String, "parent_id": pl.String})
NO_ENTRY_TERMS = pl.DataFrame(schema=dict.fromkeys(("concept_id", "term", "entry_id"), pl.String))
NONE_LEFT_OUT = pl.DataFrame(
    schema={"concept_id": pl.String, "terms": pl.List(pl.String), "is_unclassified": pl.Boolean}
)


@dataclass(frozen=True)
class Lexicon:
    terms: pl.DataFrame
    """concept_id, term, group, is_name, and source: the position of the file that listed it."""
    parents: pl.DataFrame
    """concept_id, parent_id."""
    entry_terms: pl.DataFrame = field(default_factory=NO_ENTRY_TERMS.clone)
    """concept_id, term, entry_id: terms that are filed under a concept and may be narrower than
    it, as Dravet syndrome is under myoclonic epilepsies. Synonyms share an entry_id, if known."""
    left_out: pl.DataFrame = field(default_factory=NONE_LEFT_OUT.clone)
    """concept_id, terms, is_unclassified: the rows that belong to none of the groups. An
    unclassified row does not say what it is, and the others are of another kind."""

    @classmethod
    def of(cls, terms: pl.DataFrame, parents: pl.DataFrame = NO_PARENTS) -> Self:
        """From concept_id, term and group. A concept's first term is its name."""
        listed = (
            terms.select("concept_id", pl.col("term").str.strip_chars(), "group")
            .filter(pl.col("term") != "")
            .unique(maintain_order=True)
            .with_columns(is_name=pl.col("concept_id").is_first_distinct(), source=pl.lit(0))
        )
        is_edge = (pl.col("parent_id") != "") & (pl.col("parent_id") != pl.col("concept_id"))
        return cls(listed, parents.filter(is_edge).unique(maintain_order=True))

    @property
    def concepts(self) -> pl.DataFrame:
        """concept_id, name, group."""
        return self.terms.filter("is_name").select(
            "concept_id", pl.col("term").alias("name"), "group"
        )

    def with_concepts(self, terms: pl.DataFrame, parents: pl.DataFrame = NO_PARENTS) -> Self:
        """With new concepts, given as for `of`."""
        added = Lexicon.of(terms, parents)
        return replace(
            self,
            terms=pl.concat([self.terms, added.terms]),
            parents=pl.concat([self.parents, added.parents]),
        )

    def ancestors(self, of: pl.Series | None = None) -> pl.DataFrame:
        """concept_id, ancestor_id, however far above: for these concepts, or for all."""
        is_wanted = pl.lit(True) if of is None else pl.col("concept_id").is_in(of.implode())
        found = newest = (
            self.parents.filter(is_wanted).rename({"parent_id": "ancestor_id"}).unique()
        )
        while len(newest):
            newest = (
                newest.join(self.parents, left_on="ancestor_id", right_on="concept_id")
                .select("concept_id", ancestor_id="parent_id")
                .unique()
                .join(found, on=["concept_id", "ancestor_id"], how="anti")
            )
            found = pl.concat([found, newest])
        return found.filter(pl.col("concept_id") != pl.col("ancestor_id"))


def merge_lexicons(lexicons: Sequence[Lexicon]) -> Lexicon:
    """One lexicon in which aspirin has one id, although MeSH and DrugBank both list it.

    A concept whose name an earlier lexicon lists, in the same group, takes the earlier id.
    """
    merged, *later = lexicons
    spelling = pl.col("term").str.to_lowercase().alias("spelling")
    for source, lexicon in enumerate(later, start=1):
        earlier = (
            merged.terms.sort("is_name", descending=True, maintain_order=True)
            .select(spelling, "group", earlier_id="concept_id")
            .unique(["spelling", "group"], keep="first")
        )
        same = lexicon.concepts.select(
            "concept_id", "group", spelling=pl.col("name").str.to_lowercase()
        ).join(earlier, on=["spelling", "group"])
        ids = {"old": same["concept_id"], "new": same["earlier_id"]}
        terms = lexicon.terms.with_columns(
            pl.col("concept_id").replace(**ids), source=pl.lit(source)
        )
        merged = Lexicon(
            pl.concat([merged.terms, terms])
            .unique(["concept_id", "term", "group"], keep="first", maintain_order=True)
            .with_columns(is_name=pl.col("concept_id").is_first_distinct()),
            pl.concat([merged.parents, lexicon.parents.select(pl.all().replace(**ids))]),
            pl.concat([merged.entry_terms, lexicon.entry_terms]),
            pl.concat([merged.left_out, lexicon.left_out]),
        )
    return merged
