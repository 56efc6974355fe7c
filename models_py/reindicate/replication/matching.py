"""Find each drug in every database, whatever vocabulary names it there."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from reindicate.evidence.knowledge.linking import load_knowledge
from reindicate.replication.databases import Database

DRUG = ["database", "level", "drug_id"]
ONLY_HERE = "No other database tried a drug of this name."
SECOND_FORM = "Another form of it, with more users in this database, was pooled instead."


def match_drugs(
    databases: Sequence[Database], drug_tables: Sequence[Path] = ()
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The trials of drugs that two databases or more have, by `drug_key`; and the other drugs.

    `drug_tables` give synonyms, such as paracetamol for acetaminophen.
    """
    trials = pl.concat((database.trials for database in databases), how="diagonal_relaxed")
    members = pl.concat(
        database.members.with_columns(database=pl.lit(database.name)) for database in databases
    )
    drugs = (
        trials.group_by(DRUG)
        .agg(pl.col("drug_name").first(), pl.col("n_users").max())
        .join(_drug_keys(trials, members, drug_tables), on=DRUG, how="left")
        .with_columns(
            pl.format(
                "{}:{}", "level", pl.coalesce("drug_key", "drug_id").str.to_lowercase()
            ).alias("drug_key")
        )
        .sort("n_users", "drug_id", descending=True, nulls_last=True)
        .with_columns(
            reason=pl.when(pl.col("database").n_unique().over("drug_key") == 1)
            .then(pl.lit(ONLY_HERE))
            .when(~pl.struct("database", "drug_key").is_first_distinct())
            .then(pl.lit(SECOND_FORM))
        )
    )
    matched = drugs.filter(pl.col("reason").is_null()).select(*DRUG, "drug_key")
    unmatched = drugs.drop_nulls("reason").select(*DRUG, "drug_name", "reason")
    return trials.join(matched, on=DRUG, maintain_order="left"), unmatched.sort(*DRUG)


def _drug_keys(
    trials: pl.DataFrame, members: pl.DataFrame, drug_tables: Sequence[Path]
) -> pl.DataFrame:
    """An ingredient is known by its name, and a combination by its ingredients.

    Classes and groups get no key here: their ids are the same everywhere.
    """
    ingredients = pl.concat(
        [
            trials.filter(level="ingredient").select(*DRUG, id="drug_id", name="drug_name"),
            members.filter(level="combination").select(
                *DRUG, id="ingredient_id", name="ingredient_name"
            ),
        ]
    ).unique()
    # One number can be an OMOP concept in one database and another drug's RxCUI in the next.
    own_ids = ingredients.select("database", drug_id="id", drug_name="name").with_columns(
        vocabulary=pl.format("database{}", pl.col("database").rank("dense"))
    )
    links = load_knowledge(drug_tables, own_ids.unique(["database", "drug_id"])).links
    return (
        ingredients.join(links.select("database", "drug_key", id="drug_id"), on=["database", "id"])
        .group_by(DRUG)
        .agg(pl.col("drug_key").sort().str.join("+"))
    )
