"""Published tables, each known by its columns and recast into the plain layout."""

from collections.abc import Callable
from dataclasses import dataclass

import polars as pl

from reindicate.evidence.knowledge.plain_table import HEADINGS, YES, plain_headings
from reindicate.terminology.identifiers import qualified

DRUGCENTRAL_VOCABULARIES = {
    "DRUGBANK_ID": "drugbank",
    "RXNORM": "rxnorm",
    "UMLSCUI": "umls",
    "MESH_DESCRIPTOR_UI": "mesh",
    "MESH_SUPPLEMENTAL_RECORD_UI": "mesh",
}
NOT_TREATMENTS = ("is_no_therapeutic_value", "is_allergen", "is_radioisotope_or_diagnostic_agent")


@dataclass(frozen=True)
class Layout:
    columns: str
    recast: Callable[[pl.DataFrame], pl.DataFrame]


def _renamed(**plain_names: str) -> Callable[[pl.DataFrame], pl.DataFrame]:
    def recast(table: pl.DataFrame) -> pl.DataFrame:
        present = {old: new for new, old in plain_names.items() if old in table}
        return table.drop(present.values(), strict=False).rename(present)

    return recast


def _drugcentral_identifiers(table: pl.DataFrame) -> pl.DataFrame:
    vocabulary = pl.col("id_type").replace_strict(DRUGCENTRAL_VOCABULARIES, default=None)
    xref = pl.when(vocabulary.is_not_null()).then(qualified(pl.col("identifier"), vocabulary))
    return _renamed(drugcentral_id="drug_id")(table).with_columns(xref=xref)


def _drugbank_proteins(table: pl.DataFrame) -> pl.DataFrame:
    """Enzymes, carriers and transporters handle a drug; they are not what it acts on."""
    is_target = pl.col("category").str.to_lowercase() == "target"
    return table.select("drugbank_id", target=pl.when(is_target).then("uniprot_id"))


def _medi(table: pl.DataFrame) -> pl.DataFrame:
    is_precise = pl.col("highprecisionsubset") if "highprecisionsubset" in table else pl.lit("1")
    return table.with_columns(
        status=pl.when(is_precise.cast(pl.Float64, strict=False) != 1)
        .then(pl.lit("unconfirmed"))
        .when(pl.col("possible_label_use").cast(pl.Float64, strict=False) == 1)
        .then(pl.lit("approved"))
        .otherwise(pl.lit("off_label"))
    ).rename({"drug_desc": "drug"})


def _every_cure(table: pl.DataFrame) -> pl.DataFrame:
    """Every row is approved somewhere, but not every row is a treatment."""
    flags = pl.col(NOT_TREATMENTS).str.to_lowercase().is_in(YES)
    return table.select(
        # Some labels are those of an ion, such as "atorvastatin(1-)".
        drug=pl.col("curie_label").str.replace(r"\(\d[+-]\)$", ""),
        xref=pl.col("alternate_ids").str.to_lowercase(),
        atc=pl.col("atc_codes").str.replace_all(r"[^\w,]", ""),
        approval=pl.when(pl.any_horizontal(flags))
        .then(pl.lit("not_a_treatment"))
        .otherwise(pl.lit("approved")),
    )


def _mesh(table: pl.DataFrame) -> pl.DataFrame:
    if "tree_numbers" in table:
        table = table.filter(pl.col("tree_numbers").fill_null("D").str.contains(r"(^|\|)D"))
    return table.select("name", "synonyms", drug_id="mesh_id")


def _omop_concepts(table: pl.DataFrame) -> pl.DataFrame:
    return table.filter(pl.col("concept_class_id") == "Ingredient").select(
        drug="concept_name",
        ingredient_id="concept_id",
        rxcui=pl.when(pl.col("vocabulary_id") == "RxNorm").then("concept_code"),
    )


LAYOUTS = (
    Layout("drug_id indication_fdb", _renamed(drugcentral_id="drug_id", disease="indication_fdb")),
    Layout(
        "struct_id relationship_name concept_name",
        _renamed(disease="concept_name", condition_concept_id="concept_id"),
    ),
    Layout("drug_id target_name uniprot", _renamed(drugcentral_id="drug_id")),
    Layout("struct_id target_name accession", _renamed(target="accession")),
    Layout("drug_id class_source_id class", _renamed(drugcentral_id="drug_id", category="class")),
    Layout("cd_id id name", _renamed(drugcentral_id="id")),
    Layout("syn_id id name", _renamed(drugcentral_id="id", synonym="name")),
    Layout("struct_id name class_code", _renamed(category="name")),
    # DrugCentral's `property_type` names measurements, not drugs.
    Layout("id category name symbol units", lambda table: table.select()),
    Layout("id_type identifier", _drugcentral_identifiers),
    Layout("smiles id inn", _renamed(drugcentral_id="id", drug="inn")),
    Layout("drug_name ind_name ind_id", _renamed(disease="ind_name", umls_cui="ind_id")),
    Layout("rxcui_in drug_desc possible_label_use", _medi),
    Layout("drugbank_id category uniprot_id", _drugbank_proteins),
    Layout("drugbank_id name groups", _renamed(approval="groups")),
    Layout(f"curie_label alternate_ids atc_codes {' '.join(NOT_TREATMENTS)}", _every_cure),
    Layout("mesh_id name synonyms", _mesh),
    Layout("concept_id concept_name vocabulary_id concept_class_id concept_code", _omop_concepts),
)
KNOWN_HEADINGS = {
    *" ".join([*HEADINGS, *HEADINGS.values(), *(layout.columns for layout in LAYOUTS)]).split(),
    "highprecisionsubset",
    "tree_numbers",
}


def as_plain(table: pl.DataFrame) -> pl.DataFrame:
    """Only the columns that have a meaning, under their plain names."""
    for layout in LAYOUTS:
        if set(layout.columns.split()) <= set(table.columns):
            table = layout.recast(table)
            break
    headings = plain_headings(table.columns)
    return table.select(list(headings)).rename(headings)
