"""One key for each disease of the indication tables, and its concepts in a lexicon."""

import polars as pl

from reindicate.evidence.knowledge.identifiers import self_describing
from reindicate.terminology.drug_names import plain_words

FILLER_WORDS = ["nos", "unspecified", "of", "the"]
SPELLINGS = {"ae": "e", "oe": "e", "our": "or"}
NUMERALS = {"i": "1", "ii": "2", "iii": "3", "iv": "4"}


def disease_words(name: pl.Expr) -> pl.Expr:
    """Sorted singular words, so that "Diabetes Mellitus, Type II" is "type 2 diabetes mellitus"."""
    words = plain_words(name.str.replace_all(r"(?i)['\u2019]s\b", "")).str.replace_many(SPELLINGS)
    word = pl.element()
    return (
        words.str.replace_all(r"(\w{3})ies\b", "${1}y")
        .str.replace_all(r"(\w{3})s\b", "${1}")
        .str.split(" ")
        .list.eval(word.filter(~word.is_in([*FILLER_WORDS, ""])).replace(NUMERALS))
        .list.unique()
        .list.sort()
    )


def disease_name_key(name: pl.Expr) -> pl.Expr:
    return disease_words(name).list.join(" ").replace("", None)


def with_disease_keys(uses: pl.DataFrame) -> pl.DataFrame:
    """The UMLS concept where the row, or its name elsewhere, gives one; otherwise the name."""
    ids = pl.col("disease_ids")
    names = uses.select(pl.col("disease_name").unique())
    names = names.with_columns(name_key=disease_name_key(pl.col("disease_name")))
    keyed = uses.join(names, on="disease_name", how="left", maintain_order="left").with_columns(
        concept=ids.list.eval(
            pl.element().filter(pl.element().str.starts_with("umls:"))
        ).list.first()
    )
    concepts = pl.col("concept").drop_nulls()
    concept_of_name = pl.when(concepts.n_unique() == 1).then(concepts.first()).over("name_key")
    return keyed.with_columns(
        disease_key=pl.coalesce(
            "concept",
            pl.when(pl.col("name_key").is_not_null()).then(concept_of_name),
            "name_key",
            ids.list.first(),
            "icd9:" + pl.col("icd9"),
            "icd10:" + pl.col("icd10"),
            "disease_name",
        )
    ).drop("name_key", "concept")


def link_diseases(uses: pl.DataFrame, terms: pl.DataFrame) -> pl.DataFrame:
    """Pairs of `disease_key` and `concept_id`, from a lexicon's `concept_id` and `term`.

    A shared identifier decides. Failing that a name does, if it is a term of one concept alone.
    """
    concepts = terms.select(pl.col("concept_id").unique())
    by_id = (
        uses.select("disease_key", identifier="disease_ids")
        .explode("identifier")
        .unique()
        .join(
            concepts.with_columns(identifier=self_describing(pl.col("concept_id"))), on="identifier"
        )
    )
    unambiguous_terms = (
        terms.select("concept_id", name_key=disease_name_key(pl.col("term")))
        .unique()
        .filter(pl.len().over("name_key") == 1)
    )
    by_name = (
        uses.select("disease_key", "disease_name")
        .unique()
        .join(by_id, on="disease_key", how="anti")
        .with_columns(name_key=disease_name_key(pl.col("disease_name")))
        .join(unambiguous_terms, on="name_key")
    )
    columns = ["disease_key", "concept_id"]
    return pl.concat([by_id.select(columns), by_name.select(columns)]).unique().sort(columns)
