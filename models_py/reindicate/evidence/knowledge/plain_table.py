"""The plain layout: a drug per row, with any of its uses and properties under everyday headings."""

import polars as pl

from reindicate.errors import ReindicateError
from reindicate.evidence.knowledge.facts import STATEMENTS, STATUSES, USES, Facts
from reindicate.terminology.identifiers import qualified, self_describing

HEADINGS = {
    "drug": "drug_name ingredient ingredient_name generic_name gpi_name medication "
    "common_name name",
    "drug_id": "",
    "drugbank_id": "",
    "drugcentral_id": "struct_id",
    "rxcui": "rxcui_in rxnorm rxnorm_id",
    "ingredient_id": "omop_id",
    "synonym": "synonyms",
    "xref": "",
    "target": "targets uniprot uniprot_id",
    "pathway": "pathways",
    "category": "categories",
    "atc": "atc_code atc_codes",
    "smiles": "canonical_smiles",
    "approval": "",
    "disease": "disease_name indication indication_name indication_description condition "
    "condition_name medical_condition medical_condition_name",
    "disease_id": "indication_id mesh_id",
    "umls_cui": "cui",
    "snomed_id": "snomedct_cui snomed_conceptid snomed",
    "doid": "",
    "condition_concept_id": "",
    "icd9": "icd9_code icd9cm icd_9 icd_9_code icd_9_cm",
    "icd10": "icd10_code icd10cm icd_10 icd_10_code icd_10_cm",
    "status": "label_status approval_status acceptance_level use_type relationship_name",
    "approved": "is_approved fda_approved on_label",
    "off_label": "is_off_label",
}
DRUG_IDS = {
    "drugbank_id": "drugbank",
    "drugcentral_id": "drugcentral",
    "rxcui": "rxnorm",
    "ingredient_id": "omop",
}
DISEASE_IDS = {
    "umls_cui": "umls",
    "snomed_id": "snomed",
    "doid": "doid",
    "condition_concept_id": "omop",
    "disease_id": "id",
}
DRUG_COLUMNS = ("drug", "drug_id", *DRUG_IDS)
DISEASE_COLUMNS = ("disease", "icd9", "icd10", *DISEASE_IDS)
LIST_SEPARATORS = {
    "synonym": r"\|",
    "xref": r"\|",
    "target": r"[|;]",
    "pathway": r"\|",
    "category": r"\|",
    "atc": r"[|;,]",
    "smiles": r"\|",
    "approval": r"[|;,]",
}
STATUS_WORDS = {
    "contraindicated": r"^contra.?indicat",
    "off_label": r"off.?label|unlabell?ed|^(not?|non|un).?(fda.?)?(approved|labell?ed)",
    "failed": r"^(failed|terminated|withdrawn|suspended)",
    "approved": r"^(fda.?)?(approved|(on.?)?label|indicat|symptomatic treat|reduce risk)",
    "listed": r"^(listed|known|diagnosis)$",
    "unconfirmed": r"^(unconfirmed|investigational)$",
}
YES, NO = ["1", "1.0", "y", "yes", "true", "t"], ["0", "0.0", "n", "no", "false", "f"]


def plain_headings(columns: list[str]) -> dict[str, str]:
    """The file's columns that have a meaning here, with their plain names."""
    found = {}
    for plain, others in HEADINGS.items():
        present = [heading for heading in (plain, *others.split()) if heading in columns]
        if present:
            found[present[0]] = plain
    return found


def drug_records(table: pl.DataFrame, source: str) -> pl.DataFrame:
    """Add each row's drug as `name`, `id` (a list) and `record`, which is null without a drug."""
    table = table.with_columns(
        pl.lit(None, pl.String).alias(column) for column in DRUG_COLUMNS if column not in table
    )
    drug = pl.col("drug")
    is_id = self_describing(drug).is_not_null() | drug.str.contains(r"^\d+$")
    # Beside a name, a bare number may be the file's own numbering. Alone it can only mean the
    # ingredient id of the claims.
    bare_vocabulary = pl.when(drug.is_null()).then(pl.lit("omop")).otherwise(pl.lit(source))
    ids = pl.concat_list(
        pl.when(is_id).then(qualified(drug, "omop")),
        qualified(pl.col("drug_id"), bare_vocabulary),
        *(qualified(pl.col(column), vocabulary) for column, vocabulary in DRUG_IDS.items()),
    )
    return table.with_columns(
        source=pl.lit(source), name=pl.when(~is_id).then(drug), id=ids.list.drop_nulls()
    ).with_columns(record=pl.concat_list("name", "id").list.join("|").replace("", None))


def plain_facts(table: pl.DataFrame, source: str) -> Facts:
    """`table` has plain headings and text columns."""
    rows = drug_records(table, source).drop_nulls("record")
    uses = _uses(rows, source) if any(column in table for column in DISEASE_COLUMNS) else None
    n_used = rows.height if uses is None else uses.height
    return Facts.of_file(source, _statements(rows), uses, table.height, table.height - n_used)


def _statements(rows: pl.DataFrame) -> pl.DataFrame:
    lists = {"name": pl.concat_list("name"), "id": pl.col("id")} | {
        kind: pl.col(kind).str.replace_all(separator, "|").str.split("|")
        for kind, separator in LIST_SEPARATORS.items()
        if kind in rows
    }
    return (
        pl.concat(
            rows.select("source", "record", kind=pl.lit(kind), value=values).explode("value")
            for kind, values in lists.items()
        )
        .with_columns(pl.col("value").str.strip_chars())
        .filter(pl.col("value") != "")
        .unique(maintain_order=True)
        .select(STATEMENTS.names())
    )


def _uses(rows: pl.DataFrame, source: str) -> pl.DataFrame:
    rows = rows.with_columns(
        pl.lit(None, pl.String).alias(column) for column in DISEASE_COLUMNS if column not in rows
    )
    ids = pl.concat_list(qualified(pl.col(column), name) for column, name in DISEASE_IDS.items())
    return (
        rows.with_columns(
            disease_name="disease", disease_ids=ids.list.drop_nulls(), status=_status(rows, source)
        )
        .filter(pl.any_horizontal(pl.col(DISEASE_COLUMNS).is_not_null()))
        .select(USES.names())
    )


def _status(rows: pl.DataFrame, source: str) -> pl.Expr:
    statuses = []
    if "status" in rows:
        words = pl.col("status").str.to_lowercase()
        status = pl.coalesce(
            pl.when(words.str.contains(pattern)).then(pl.lit(name))
            for name, pattern in STATUS_WORDS.items()
        )
        _refuse_unread(rows, "status", status, source, ", ".join(STATUSES))
        statuses.append(status)
    for flag, opposite in (("approved", "off_label"), ("off_label", "approved")):
        if flag in rows:
            meanings = dict.fromkeys(YES, flag) | dict.fromkeys(NO, opposite)
            status = pl.col(flag).str.to_lowercase().replace_strict(meanings, default=None)
            _refuse_unread(rows, flag, status, source, "yes or no")
            statuses.append(status)
    return pl.coalesce(*statuses, pl.lit("listed"))


def _refuse_unread(
    rows: pl.DataFrame, column: str, meaning: pl.Expr, source: str, choices: str
) -> None:
    unread = rows.filter(pl.col(column).is_not_null() & meaning.is_null())
    if unread.height:
        raise ReindicateError(
            f"{source}: {column} {unread[column][0][:60]!r} is not understood; use {choices}"
        )
