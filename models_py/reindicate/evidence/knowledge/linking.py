"""Uses and properties under one drug identity, shared with the caller's own drugs."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from reindicate.evidence.knowledge.facts import KNOWN_USE_STATUSES, PROPERTY_KINDS, Facts
from reindicate.evidence.knowledge.identity import RECORD, link_records
from reindicate.evidence.knowledge.reading import read_facts
from reindicate.terminology.diseases import with_disease_keys
from reindicate.terminology.identifiers import qualified

CLAIMS_VOCABULARY = "omop"
NO_DRUGS = pl.DataFrame(schema={"drug_id": pl.String, "drug_name": pl.String})


@dataclass(frozen=True)
class DrugKnowledge:
    drugs: pl.DataFrame
    """drug_key, drug_name: every drug of the files and of the caller."""
    links: pl.DataFrame
    """The caller's drugs, with drug_key and is_linked (whether any file has the drug)."""
    uses: pl.DataFrame
    """drug_key, disease_key, disease_name, disease_ids, icd9, icd10, status, is_known_use."""
    properties: pl.DataFrame
    """drug_key, kind (target, pathway, category, atc, smiles or approval), value."""
    records: pl.DataFrame
    """source, record, drug_key."""
    files: pl.DataFrame
    """source, is_read, n_rows, n_unused_rows."""

    @property
    def n_unlinked(self) -> int:
        return int((~self.links["is_linked"]).sum())


def load_knowledge(paths: Iterable[Path], drugs: pl.DataFrame = NO_DRUGS) -> DrugKnowledge:
    """Read files or folders, and link their drugs with `drugs` as `link_knowledge` does."""
    return link_knowledge(read_facts(paths), drugs)


def link_knowledge(facts: Facts, drugs: pl.DataFrame = NO_DRUGS) -> DrugKnowledge:
    """`drugs` has drug_id and drug_name, and may have synonyms (a list), rxcui and vocabulary.

    Ids such as DB00945, D001241 or rxnorm:1191 tell their own vocabulary. Others are of
    `vocabulary`, which is that of the claims unless given.
    """
    vocabulary = pl.col("vocabulary") if "vocabulary" in drugs else pl.lit(CLAIMS_VOCABULARY)
    own = drugs.with_columns(
        source=vocabulary, record=qualified(pl.col("drug_id").cast(pl.String), vocabulary)
    )
    statements = pl.concat([_own_statements(own), facts.statements])
    records = link_records(statements)
    in_files = facts.statements.join(records, on=RECORD, maintain_order="left")
    names = statements.join(records, on=RECORD, maintain_order="left").filter(kind="name")
    return DrugKnowledge(
        drugs=records.select(pl.col("drug_key").unique())
        .join(names.group_by("drug_key").agg(pl.col("value").first()), on="drug_key", how="left")
        .select("drug_key", drug_name=pl.coalesce("value", "drug_key"))
        .sort("drug_key"),
        links=own.join(records, on=RECORD, how="left", maintain_order="left")
        .with_columns(is_linked=pl.col("drug_key").is_in(in_files["drug_key"].unique().implode()))
        .drop(RECORD),
        uses=with_disease_keys(facts.uses)
        .join(records, on=RECORD, maintain_order="left")
        .drop(RECORD)
        .with_columns(is_known_use=pl.col("status").is_in(KNOWN_USE_STATUSES))
        .unique(maintain_order=True),
        properties=in_files.filter(pl.col("kind").is_in(PROPERTY_KINDS))
        .select("drug_key", "kind", "value")
        .unique(maintain_order=True),
        records=records,
        files=facts.files,
    )


def _own_statements(own: pl.DataFrame) -> pl.DataFrame:
    parts = [
        own.select(*RECORD, kind=pl.lit("name"), value="drug_name"),
        own.select(*RECORD, kind=pl.lit("id"), value="record"),
    ]
    if "rxcui" in own:
        rxcui = qualified(pl.col("rxcui").cast(pl.String), "rxnorm")
        parts.append(own.select(*RECORD, kind=pl.lit("id"), value=rxcui))
    if "synonyms" in own:
        parts.append(own.select(*RECORD, kind=pl.lit("synonym"), value="synonyms").explode("value"))
    return pl.concat(parts).drop_nulls().unique(maintain_order=True)
