"""Coded claims as events: fills stand for drug mentions, and diagnoses for conditions."""

from typing import get_args

import polars as pl
from duckdb import DuckDBPyConnection

from reindicate.evidence.offlabel.coded_events import CodedEvents
from reindicate.evidence.offlabel.related_labels import related_in_wording
from reindicate.terminology.icd import IcdVersion, listed_ranges

CLAIM_MODELS = ("claim_codes", "claim_events", "claim_diseases")
_EVENTS = """
    select hash(person_id) as person_id, event_date, code, null::bigint as sentence_id
    from offlabel.claim_events
"""
_DRUGS = """
    select code, ingredient_id as drug_id, ingredient_name as drug_name, rxcui, 'omop' as vocabulary
    from offlabel.claim_codes inner join omop.ingredient using (ingredient_id)
    order by code
"""


def store_disease_codes(connection: DuckDBPyConnection, uses: pl.DataFrame) -> None:
    """Store the ICD ranges and identifiers that `claim_diseases` matches diagnoses with."""
    ranges = [
        (disease_key, version, codes.first, codes.last)
        for version in get_args(IcdVersion)
        for disease_key, cell in uses["disease_key", f"icd{version}"].drop_nulls().unique().rows()
        for codes in listed_ranges(cell, version)
    ]
    columns = ["disease_key", "icd_version", "first_code", "last_code"]
    tables = {
        "disease_ranges": pl.DataFrame(ranges, columns, orient="row"),
        "disease_ids": uses["disease_key", "disease_ids"].explode("disease_ids").unique(),
    }
    for name, table in tables.items():
        connection.execute(f"truncate offlabel.{name}")
        connection.from_arrow(table.to_arrow()).insert_into(f"offlabel.{name}")


def read_claim_events(connection: DuckDBPyConnection, uses: pl.DataFrame) -> CodedEvents:
    """Read what `CLAIM_MODELS` built."""
    matches = connection.sql("from offlabel.claim_diseases").pl()
    indications = _indications(matches.drop_nulls(), uses)
    conditions = (
        matches.join(indications, on="disease_key", how="left")
        .select("code", "indication_id")
        .unique()
    )
    [(n_people,)] = connection.sql(f"select count(distinct person_id) from ({_EVENTS})").fetchall()
    return CodedEvents(
        source="claims",
        n_people=n_people,
        query=_EVENTS,
        drugs=connection.sql(_DRUGS).pl(),
        conditions=conditions,
        indications=indications,
        subtypes=_subtypes(conditions.drop_nulls()),
        related=related_in_wording(
            uses.select("disease_key", term="disease_name"),
            indications.select("indication_id", term="indication_name").unique(),
        ),
        counts=[],
    )


def _indications(matches: pl.DataFrame, uses: pl.DataFrame) -> pl.DataFrame:
    """Diseases that cover the very same codes cannot be told apart, and become one indication."""
    names = uses.group_by("disease_key").agg(name=pl.col("disease_name").min(), n_uses=pl.len())
    return (
        matches.group_by("disease_key")
        .agg(pl.col("code").sort())
        .join(names, on="disease_key")
        .sort("n_uses", "disease_key", descending=[True, False])
        .select(
            "disease_key",
            indication_id=pl.col("disease_key").first().over("code"),
            indication_name=pl.coalesce("name", "disease_key").first().over("code"),
        )
    )


def _subtypes(conditions: pl.DataFrame) -> pl.DataFrame:
    """An indication lies below another that covers all its codes."""
    return (
        conditions.with_columns(n_codes=pl.len().over("indication_id"))
        .join(conditions.rename({"indication_id": "broader_id"}), on="code")
        .group_by("indication_id", "broader_id", "n_codes")
        .len()
        .filter(pl.col("len") == pl.col("n_codes"), pl.col("indication_id") != pl.col("broader_id"))
        .select("indication_id", "broader_id")
    )
