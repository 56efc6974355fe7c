"""The grid of drugs by indications whose pairs are scored, and what is known about them."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import sparse

from reindicate.evidence.knowledge import link_knowledge
from reindicate.evidence.knowledge.identity import RECORD
from reindicate.evidence.offlabel.coded_events import CodedEvents, Count
from reindicate.evidence.offlabel.known_uses import KnownUses
from reindicate.evidence.offlabel.prior_features import TRAIT_KINDS, PairFlags, PriorKnowledge

_ATC_CLASS_LENGTHS = (3, 4, 5)


@dataclass(frozen=True)
class PairGrid:
    """Drugs and indications with a known use. Those in the data are numbered first.

    The others are not scored, and only inform the prior features.
    """

    drugs: pl.DataFrame
    """drug, drug_key, drug_id, drug_name, of those that occur."""
    indications: pl.DataFrame
    """indication, indication_id, indication_name, of those that occur."""
    codes: pl.DataFrame
    """code, is_drug, item_id: the drug or indication that each code counts as."""
    knowledge: PriorKnowledge
    related: PairFlags
    """Drugs by indications: whether a known use of the drug names the indication in other words."""
    severity: pl.DataFrame
    """drug, severity."""
    counts: list[Count]

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.drugs), len(self.indications)


def build_grid(events: CodedEvents, known: KnownUses, severity: pl.DataFrame) -> PairGrid:
    """`severity` has drug_id, drug_name and severity."""
    linked = link_knowledge(
        known.drug_facts, pl.concat([events.drugs, severity], how="diagonal_relaxed")
    )
    all_uses = known.uses.join(linked.records, on=RECORD)
    uses = all_uses.join(events.indications, on="disease_key")
    listed = uses.filter(is_reference=False)

    seen_drugs = linked.links.drop_nulls("code")
    drugs = _numbered("drug", listed.select("drug_key"), seen_drugs)
    targets = listed.select("indication_id", "indication_name")
    seen_conditions = _roll_up(events, targets)
    indications = _numbered("indication", targets, seen_conditions)

    drug_codes = seen_drugs.join(drugs, on="drug_key", maintain_order="left")
    condition_codes = seen_conditions.join(indications, on="indication_id")
    pairs = uses.join(drugs, on="drug_key").join(indications, on="indication_id")
    subtypes = events.subtypes.join(indications, on="indication_id").join(
        indications.select(broader="indication", broader_id="indication_id"), on="broader_id"
    )
    labels = all_uses.join(drugs, on="drug_key").select("drug", "disease_key").unique()
    related = labels.join(events.related, on="disease_key")
    shape = len(drugs), len(indications)
    rated = linked.links.drop_nulls("severity").join(drugs, on="drug_key")
    unplaced = all_uses.filter(is_reference=False).join(listed, on="disease_key", how="anti")
    return PairGrid(
        drugs=drug_codes.unique("drug", keep="first")
        .select("drug", "drug_key", "drug_id", "drug_name")
        .sort("drug"),
        indications=indications.filter("occurs").drop("occurs"),
        codes=pl.concat(
            [
                drug_codes.select("code", is_drug=True, item_id="drug"),
                condition_codes.select("code", is_drug=False, item_id="indication"),
            ]
        ),
        knowledge=PriorKnowledge(
            known=_flags(pairs.filter(is_reference=False), shape),
            # A table that does not say which uses are approved lists mostly those.
            approved=_flags(
                pairs.filter(pl.col("status") != "off_label", is_reference=False), shape
            ),
            reference=_flags(pairs.filter("is_reference"), shape),
            properties=_properties(linked.properties.join(drugs, on="drug_key"), len(drugs)),
            is_subtype=_flags(subtypes, (shape[1], shape[1]), ("indication", "broader")),
        ),
        related=_flags(related.join(indications, on="indication_id"), shape),
        severity=rated.group_by("drug").agg(pl.col("severity").max()),
        counts=[
            Count("drugs", drug_codes["drug"].n_unique()),
            Count(
                "drugs left out: no known use",
                seen_drugs["drug_key"].n_unique() - drug_codes["drug"].n_unique(),
            ),
            Count("indications", condition_codes["indication"].n_unique()),
            Count(
                "conditions left out: under no known indication",
                events.conditions["code"].n_unique() - condition_codes["code"].n_unique(),
            ),
            Count("known uses left out: indication not in the data's terms", len(unplaced)),
            Count("severities left out: drug has no known use", len(severity) - len(rated)),
        ],
    )


def _roll_up(events: CodedEvents, targets: pl.DataFrame) -> pl.DataFrame:
    """Each condition as the most specific indications that it falls under."""
    matches = events.conditions.join(targets, on="indication_id", how="semi").unique()
    below = events.subtypes.join(
        events.subtypes.select(indication_id="broader_id", broader_id="indication_id"),
        on=["indication_id", "broader_id"],
        how="anti",
    )
    too_broad = matches.join(below, on="indication_id").select("code", indication_id="broader_id")
    return matches.join(too_broad, on=["code", "indication_id"], how="anti")


def _numbered(name: str, items: pl.DataFrame, seen: pl.DataFrame) -> pl.DataFrame:
    key = items.columns[0]
    return (
        items.unique(key)
        .with_columns(occurs=pl.col(key).is_in(seen[key].implode()))
        .sort(~pl.col("occurs"), key)
        .with_row_index(name)
    )


def _flags(
    pairs: pl.DataFrame, shape: tuple[int, int], axes: tuple[str, str] = ("drug", "indication")
) -> PairFlags:
    flags = np.zeros(shape, np.bool_)
    flags[pairs[axes[0]].to_numpy(), pairs[axes[1]].to_numpy()] = True
    return flags


def _properties(properties: pl.DataFrame, n_drugs: int) -> dict[str, sparse.csr_array]:
    """ATC classes count as categories."""
    atc = properties.filter(kind="atc").with_columns(kind=pl.lit("category"))
    classes = [atc.with_columns(pl.col("value").str.head(length)) for length in _ATC_CLASS_LENGTHS]
    traits = pl.concat([properties, *classes]).with_columns(pl.col("value").str.to_lowercase())
    matrices = {}
    for kind in TRAIT_KINDS:
        held = traits.filter(kind=kind).select("drug", pl.col("value").rank("dense")).unique()
        matrices[kind] = sparse.csr_array(
            (np.ones(len(held)), (held["drug"], held["value"])), shape=(n_drugs, len(held) + 1)
        )
    return matrices
