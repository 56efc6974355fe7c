"""The drugs that have pre-clinical data, numbered, with their similarities and known uses."""

from dataclasses import dataclass
from importlib.util import find_spec

import numpy as np
import polars as pl
from scipy import sparse

from reindicate.errors import ReindicateError, require_extra
from reindicate.evidence.knowledge import DrugKnowledge, Facts, link_knowledge
from reindicate.evidence.preclinical.features import DrugSpace, RelatedDiseases
from reindicate.evidence.preclinical.model import FITTED_FEATURES
from reindicate.evidence.preclinical.profiles import Profile
from reindicate.evidence.preclinical.similarity import (
    Similarity,
    Tanimoto,
    chemical_similarity,
    profile_similarity,
)
from reindicate.evidence.preclinical.validation import POPULARITY
from reindicate.terminology.diseases import disease_words
from reindicate.terminology.drug_names import with_name_keys

TAKEN_NAMES = ("chemical", "targets", "screen", "literature", POPULARITY, *FITTED_FEATURES)
# DrugCentral, repoDB and MEDI together make about 10 million.
MAX_PAIRS = 100_000_000


@dataclass(frozen=True)
class Catalogue:
    drugs: pl.DataFrame
    """drug (its number), drug_key, drug_name."""
    space: DrugSpace
    uses: pl.DataFrame
    """The known uses of these drugs, with `drug`."""
    known_uses: pl.DataFrame
    """The known uses of all drugs, also of those without data."""
    notes: list[str]
    """Warnings about input that could not be used."""

    def matrix(self, uses: pl.DataFrame) -> tuple[sparse.csr_array, RelatedDiseases, pl.Series]:
        """Drugs by diseases, the diseases' relatives, and their keys in column order."""
        diseases = (
            uses.select("disease_key", "disease_name")
            .unique()
            .group_by("disease_key")
            .agg(pl.col("disease_name").str.join(" "))
            .sort("disease_key")
            .with_row_index("disease")
        )
        pairs = uses.join(diseases, on="disease_key").select("drug", "disease").unique()
        known = sparse.csr_array(
            (np.ones(pairs.height, np.float32), (pairs["drug"], pairs["disease"])),
            shape=(self.drugs.height, diseases.height),
        )
        words = diseases.select(disease_words(pl.col("disease_name"))).to_series().to_list()
        return known, RelatedDiseases.by_name(words), diseases["disease_key"]


def build_catalogue(facts: Facts, profiles: list[Profile]) -> Catalogue:
    knowledge = link_knowledge(Facts.concat([facts, *(profile.facts for profile in profiles)]))
    drugs = knowledge.drugs.with_row_index("drug")
    similarities, notes = _similarities(knowledge, drugs, profiles)
    has_data = np.any([each.has_data for each in similarities.values()], axis=0)
    known = knowledge.uses.filter("is_known_use")
    uses = known.join(drugs.filter(has_data).select("drug", "drug_key"), on="drug_key")
    n_treatments, n_diseases = uses["drug"].n_unique(), uses["disease_key"].n_unique()
    if not n_treatments:
        raise ReindicateError(
            "study.yml: no drug with a known use has a structure, targets or a profile; "
            "add a table of synonyms or identifiers to knowledge.drugs, so that their names meet"
        )
    if n_treatments * n_diseases > MAX_PAIRS:
        raise ReindicateError(
            f"study.yml: knowledge.indications has {n_treatments:,} drugs by {n_diseases:,} "
            f"diseases, over the limit of {MAX_PAIRS:,} pairs; leave out a table"
        )
    if n_without := known["drug_key"].n_unique() - n_treatments:
        notes.append(f"Drugs with a known use but no pre-clinical data, left out: {n_without:,}.")
    parents = with_name_keys(drugs, "drug_name").select(pl.coalesce("parent_key", "drug_key"))
    families = parents.to_series().rank("dense").to_numpy()
    return Catalogue(drugs, DrugSpace(similarities, families), uses, known, notes)


def _similarities(
    knowledge: DrugKnowledge, drugs: pl.DataFrame, profiles: list[Profile]
) -> tuple[dict[str, Similarity], list[str]]:
    properties = knowledge.properties.join(drugs, on="drug_key", maintain_order="left")
    structures, targets = properties.filter(kind="smiles"), properties.filter(kind="target")
    similarities: dict[str, Similarity] = {}
    notes = []
    if structures.height and not (targets.height or profiles):
        require_extra("chemistry", "rdkit")
    if structures.height and find_spec("rdkit") is None:
        notes.append("No chemical baseline: it needs RDKit (pip install '.[chemistry]').")
    elif structures.height:
        similarities["chemical"] = chemical_similarity(structures, drugs.height)
        if n_unread := structures["drug"].n_unique() - similarities["chemical"].has_data.sum():
            notes.append(f"Drugs whose SMILES could not be read: {n_unread:,}.")
    if targets.height:
        upper_case = targets.with_columns(pl.col("value").str.to_uppercase())
        similarities["targets"] = Tanimoto.of_pairs(upper_case, drugs.height)
    for profile in profiles:
        if profile.name in (*TAKEN_NAMES, *similarities):
            raise ReindicateError(
                f"study.yml: a profile is named after its file, and {profile.name!r} is taken; "
                "rename the file"
            )
        numbers = profile.records.join(
            knowledge.records, on=["source", "record"], how="left", maintain_order="left"
        ).join(drugs, on="drug_key", how="left", maintain_order="left")["drug"]
        if profile.text_columns:
            names = ", ".join(profile.text_columns[:10])
            notes.append(f"Columns of {profile.name} without numbers, left out: {names}.")
        if numbers.has_nulls():
            notes.append(f"Rows of {profile.name} without a drug: {numbers.null_count():,}.")
        # Several rows of one drug, such as its salts or repeated runs, are averaged.
        means = (
            pl.DataFrame(profile.values, orient="row", nan_to_null=True)
            .fill_nan(None)
            .group_by(numbers, maintain_order=True)
            .mean()
            .drop_nulls("drug")
        )
        similarities[profile.name] = profile_similarity(
            means["drug"].to_numpy(), means.drop("drug").to_numpy(), drugs.height
        )
    if not similarities:
        raise ReindicateError(
            "study.yml: `preclinical` needs structures or targets in knowledge.drugs, "
            "or a table in knowledge.profiles"
        )
    return similarities, notes
