"""The lexicon for notes: the user's, and the names from the tables of uses and products."""

from dataclasses import dataclass

import polars as pl

from reindicate.evidence.offlabel.known_uses import KnownUses
from reindicate.evidence.offlabel.related_labels import related_in_hierarchy
from reindicate.evidence.text import Lexicon
from reindicate.terminology.diseases import DiseaseMatcher

# A term goes to the source with the lowest number, so a brand always becomes its ingredients.
_BEFORE_ALL, _AFTER_ALL = -1, 1_000


@dataclass(frozen=True)
class NoteLexicon:
    lexicon: Lexicon
    concepts: pl.DataFrame
    """code, concept_id, name, group; drugs and disorders only, the user's concepts first."""
    diseases: pl.DataFrame
    """disease_key, concept_id."""
    related: pl.DataFrame
    """disease_key, indication_id: the other indications that a disease's label covers."""


def build_note_lexicon(
    given: Lexicon | None, known: KnownUses, products: pl.DataFrame
) -> NoteLexicon:
    given = given or Lexicon.of(_as_drugs(pl.DataFrame(schema={"term": pl.String}), "term"))
    matcher = DiseaseMatcher(given.terms.filter(group="disorder"))
    linked, added = _place_diseases(matcher, known.uses)
    drug_names = pl.concat([known.drug_names, products["ingredient"]]).to_frame("term")
    named = Lexicon.of(
        pl.concat(
            [added.terms.select("concept_id", "term", "group"), _as_drugs(drug_names, "term")]
        )
    )
    brands = _as_drugs(products.rename({"product": "term"}), "ingredient")
    terms = pl.concat(
        [
            given.terms,
            named.terms.with_columns(source=_AFTER_ALL),
            brands.with_columns(is_name=False, source=_BEFORE_ALL),
        ],
        how="vertical_relaxed",
    )
    lexicon = Lexicon(terms, pl.concat([given.parents, added.parents]))
    concepts = lexicon.concepts.filter(pl.col("group").is_in(["chemical", "disorder"]))
    concepts = concepts.unique("concept_id", keep="first", maintain_order=True)
    related = related_in_hierarchy(known.uses, linked["concept_id"], lexicon, matcher)
    return NoteLexicon(lexicon, concepts.with_row_index("code"), linked, related)


def _as_drugs(terms: pl.DataFrame, ingredient: str) -> pl.DataFrame:
    concept_id = "name:" + pl.col(ingredient).str.to_lowercase()
    return terms.select(concept_id.alias("concept_id"), "term", group=pl.lit("chemical"))


def _place_diseases(matcher: DiseaseMatcher, uses: pl.DataFrame) -> tuple[pl.DataFrame, Lexicon]:
    """Give each disease of the tables a concept, adding those that the lexicon lacks.

    An added concept lies below the disorders in its name, as "severe pain" does below pain.
    """
    matches = matcher.link(uses, "narrower")
    same = matches.filter(pl.col("matched_by") <= "name").drop("matched_by")
    lacking = (
        uses.filter(is_reference=False)
        .join(same, on="disease_key", how="anti")
        .select(concept_id="disease_key", term="disease_name", group=pl.lit("disorder"))
        .drop_nulls("term")
        .sort("concept_id", "term")
    )
    parents = matches.select(concept_id="disease_key", parent_id="concept_id")
    added = Lexicon.of(lacking, parents.join(lacking, on="concept_id", how="semi"))
    own = lacking.select(disease_key="concept_id", concept_id="concept_id")
    return pl.concat([same, own]).unique(), added
