"""DrugBank's full database, streamed a drug at a time."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import polars as pl

from reindicate.errors import ReindicateError
from reindicate.evidence.knowledge.facts import STATEMENTS, Facts
from reindicate.ingest.files.xml_records import xml_records

# Paths start at the drug, since pathways and interactions name other drugs further down.
PATHS = (
    ("name", "name"),
    ("synonym", "synonyms/synonym"),
    ("synonym", "salts/salt/name"),
    ("synonym", "international-brands/international-brand/name"),
    ("synonym", "brands/brand"),
    ("target", "targets/target/polypeptide/@id"),
    ("pathway", "pathways/pathway/name"),
    ("category", "categories/category/category"),
    ("atc", "atc-codes/atc-code/@code"),
    ("approval", "groups/group"),
    ("smiles", "calculated-properties/property[kind='SMILES']/value"),
)
PRIMARY_ID = "drugbank-id[@primary='true']"
RXCUI = "external-identifiers/external-identifier[resource='RxCUI']/identifier"


def read_drugbank_xml(path: Path) -> Facts:
    rows = [
        (str(path), *statement)
        for drug in xml_records(path, ["drugbank", "drugs"], ["drug"])
        for statement in _statements(drug)
    ]
    if not rows:
        raise ReindicateError(f"{path}: holds no drugs; name DrugBank's full database")
    statements = pl.DataFrame(rows, schema=STATEMENTS, orient="row").unique(maintain_order=True)
    return Facts.of_file(str(path), statements, n_rows=statements["record"].n_unique())


def _statements(drug: Any) -> Iterator[tuple[str, str, str]]:
    ids = _texts(drug, PRIMARY_ID) or _texts(drug, "drugbank-id")
    if not ids:
        return
    record = f"drugbank:{ids[0].lower()}"
    yield record, "id", record
    yield from ((record, "xref", f"rxnorm:{code}") for code in _texts(drug, RXCUI))
    for kind, path in PATHS:
        yield from ((record, kind, text) for text in _texts(drug, path))
    # Products of several ingredients are listed under each, and are a synonym of none.
    for mixture in drug.iterfind("mixtures/mixture", _namespaces(drug)):
        if "+" not in "".join(_texts(mixture, "ingredients")):
            yield from ((record, "synonym", text) for text in _texts(mixture, "name"))


def _namespaces(element: Any) -> dict[None, str] | None:
    namespace = element.nsmap.get(None)
    return {None: namespace} if namespace else None


def _texts(element: Any, path: str) -> list[str]:
    path, _, attribute = path.partition("/@")
    found = element.iterfind(path, _namespaces(element))
    texts = (child.get(attribute) if attribute else child.text for child in found)
    return [text.strip() for text in texts if text and text.strip()]
