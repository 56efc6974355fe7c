"""The lexicon for notes: the user's, and the names from the tables of uses and products."""

from dataclasses import dataclass

import polars as pl

from reindicate.evidence.knowledge import link_diseases
from reindicate.evidence.offlabel.known_uses import KnownUses
from reindicate.evidence.text import Annotator, Lexicon

# A term goes to the source with the lowest number, so a brand always becomes its ingredients.
_BEFORE_ALL, _AFTER_ALL = -1, 1_000


@dataclass(frozen=True)
class NoteLexicon:
    lexicon: Lexicon
    concepts: pl.DataFrame
    """code, concept_id, name, group; drugs and disorders only, the user's concepts first."""
    diseases: pl.DataFrame
    """disease_key, concept_id."""


def build_note_lexicon(
    given: Lexicon | None, known: KnownUses, products: pl.DataFrame
) -> NoteLexicon:
    given = given or Lexicon.of(_as_drugs(pl.DataFrame(schema={"term": pl.String}), "term"))
    linked, added = _place_diseases(given, known.uses)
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
    return NoteLexicon(lexicon, concepts.with_row_index("code"), linked)


def _as_drugs(terms: pl.DataFrame, ingredient: str) -> pl.DataFrame:
    concept_id = "name:" + pl.col(ingredient).str.to_lowercase()
    return terms.select(concept_id.alias("concept_id"), "term", group=pl.lit("chemical"))


def _place_diseases(given: Lexicon, uses: pl.DataFrame) -> tuple[pl.DataFrame, Lexicon]:
    """Give each disease of the tables a concept, adding those that the lexicon lacks.

    An added concept lies below the disorders in its name, as "severe pain" does below pain.
    """
    disorders = given.terms.filter(group="disorder")
    linked = link_diseases(uses, disorders)
    names = (
        uses.join(linked, on="disease_key", how="anti")
        .group_by("disease_key", text="disease_name")
        .agg(pl.col("is_reference").all())
        .drop_nulls("text")
        .sort("disease_key", "text")
        .with_row_index("doc_id")
    )
    found = names.clear().select("disease_key", concept_id=pl.lit(""), is_whole=True)
    if len(names) and len(disorders):
        found = (
            Annotator(Lexicon(disorders, given.parents))
            .annotate(names)
            .join(names, on="doc_id")
            .select(
                "disease_key",
                "concept_id",
                is_whole=pl.col("end") - pl.col("start") == pl.col("text").str.len_chars(),
            )
        )
    same = found.filter("is_whole").select("disease_key", "concept_id")
    lacking = names.join(same, on="disease_key", how="anti").filter(is_reference=False)
    added = Lexicon.of(
        lacking.select(concept_id="disease_key", term="text", group=pl.lit("disorder")),
        found.join(lacking, on="disease_key", how="semi").select(
            concept_id="disease_key", parent_id="concept_id"
        ),
    )
    own = lacking.select("disease_key", concept_id="disease_key")
    return pl.concat([linked, same, own]).unique(), added
