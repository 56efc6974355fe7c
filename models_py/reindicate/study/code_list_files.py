"""Files of codes: a table of one's own, or an export from VSAC or ATLAS."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from reindicate.errors import ReindicateError
from reindicate.ingest.files import column_names, read_json, read_table
from reindicate.study.code_items import Item, icd_items
from reindicate.study.criteria import ConceptId
from reindicate.terminology import procedures
from reindicate.terminology.icd import IcdVersion

MAX_FILE_BYTES = 100_000_000
# Each role's headings. A space, a hyphen or nothing may stand for an underscore.
HEADINGS = {
    "code": "code concept_code",
    "concept_id": "concept_id",
    "system": "system code_system coding_system code_system_name vocabulary vocabulary_id "
    "terminology icd_version",
    "code_type": "code_type",
    "type": "type code_category code_cat",
    "exclude": "exclude excluded is_excluded exclusion",
    "include": "include included",
    "descendants": "descendants include_descendants",
}
# Patterns for the ways in which each system is named, in lower case and without punctuation.
SYSTEMS = {
    "ICD9CM": r"(icd)?0?9(cm)?(dx|diag\w*)?",
    "ICD10CM": r"(icd)?10(cm)?(dx|diag\w*)?",
    "ICD9Proc": r"(icd)?0?9(cm)?(pcs|px|proc\w*)",
    "ICD10PCS": r"(icd)?10(cm)?(pcs|px|proc\w*)",
    "CPT4": r"cpt4?|c4|hc|(cpt4?)?hcpcs\w*",
    "SNOMED": r"snomed\w*",
    "LOINC": r"loinc",
    "RxNorm": r"rxnorm|rxcui",
    "OMOP": r"omop|concept(s|id)?",
}
ICD_VERSIONS: dict[str | None, IcdVersion] = {"ICD9CM": 9, "ICD10CM": 10}
# Lists mix CPT with HCPCS, and name ICD's procedures as they name its diagnoses.
AS_PROCEDURES: dict[str | None, list[str]] = {
    "CPT4": ["CPT4", "HCPCS"],
    "ICD9CM": ["ICD9Proc"],
    "ICD9Proc": ["ICD9Proc"],
    "ICD10CM": ["ICD10PCS"],
    "ICD10PCS": ["ICD10PCS"],
    None: list(procedures.SHAPES),
}
PROCEDURE = re.compile(r"px|pr|proc\w*|surg\w*")
DIAGNOSIS = re.compile(r"dx|diag\w*|condition|icd(cm)?")
YES, NO = ("1", "y", "yes", "t", "true", "x"), ("0", "n", "no", "f", "false")
_CONCEPT_ID = TypeAdapter(ConceptId)


class _AtlasConcept(BaseModel):
    concept_id: ConceptId = Field(alias="CONCEPT_ID")
    vocabulary: str | None = Field(None, alias="VOCABULARY_ID")
    code: str | None = Field(None, alias="CONCEPT_CODE")


class _AtlasItem(BaseModel):
    concept: _AtlasConcept
    is_excluded: bool | None = Field(False, alias="isExcluded")
    includes_descendants: bool | None = Field(False, alias="includeDescendants")


class _AtlasExpression(BaseModel):
    items: list[_AtlasItem]


def read_code_list(path: Path) -> list[Item]:
    if not path.is_file():
        raise ReindicateError(f"{path}: no such file; correct the code set's `file` in study.yml")
    if path.stat().st_size > MAX_FILE_BYTES:
        raise ReindicateError(f"{path}: over {MAX_FILE_BYTES:,} bytes; name a list of codes")
    try:
        items = list(_atlas_items(path) if path.suffix.lower() == ".json" else _table_items(path))
    except ValueError as error:
        raise ReindicateError(f"{path}: {error}") from None
    if all(item.is_excluded for item in items):
        raise ReindicateError(f"{path}: includes no codes; add some, or remove it from study.yml")
    return items


def _atlas_items(path: Path) -> Iterator[Item]:
    try:
        export = read_json(path)
        expression = _AtlasExpression.model_validate(export.get("expression", export))
    except (ValueError, AttributeError):
        raise ValueError(
            "not an ATLAS concept set; save the JSON of its Export tab, which lists `items`"
        ) from None
    for entry in expression.items:
        concept = entry.concept
        for item in _concept_items(concept.concept_id, concept.code, concept.vocabulary):
            yield replace(
                item,
                includes_descendants=bool(entry.includes_descendants),
                is_excluded=bool(entry.is_excluded),
            )


def _concept_items(concept_id: int | str, code: str | None, vocabulary: str | None) -> list[Item]:
    """An ICD concept stands for its code, which is found without an OMOP vocabulary too."""
    if code and (version := ICD_VERSIONS.get(_system(vocabulary))):
        return icd_items(code, version)
    try:
        return [Item(concept_id=_CONCEPT_ID.validate_python(concept_id))]
    except ValidationError:
        raise ValueError(
            f"{str(concept_id)[:40]!r} is not a concept id; write a whole number"
        ) from None


def _table_items(path: Path) -> Iterator[Item]:
    roles = {
        heading.replace("_", separator): role
        for role, headings in HEADINGS.items()
        for heading in headings.split()
        for separator in ("_", " ", "-", "")
    }
    found = set(column_names(path, list(roles)))
    present = [heading for heading in roles if heading in found]
    if not any(roles[heading] in ("code", "concept_id") for heading in present):
        raise ValueError("has no column code or concept_id; add it, or correct the header")
    for row in read_table(path, present).iter_rows():
        cells: dict[str, list[str]] = {role: [] for role in HEADINGS}
        for heading, value in zip(present, row, strict=True):
            cells[roles[heading]] += [value] if value else []
        is_excluded = (
            _flag(cells, "exclude", False)
            or not _flag(cells, "include", True)
            or any(_key(kind).startswith("exclu") for kind in cells["type"])
        )
        for item in _row_items(cells):
            descends = _flag(cells, "descendants", item.includes_descendants)
            yield replace(item, is_excluded=is_excluded, includes_descendants=descends)


def _row_items(cells: Mapping[str, list[str]]) -> list[Item]:
    code = next(iter(cells["code"]), None)
    labels = [*cells["system"], *cells["code_type"], *cells["type"]]
    systems = [system for system in map(_system, labels) if system]
    system = next(iter(systems), None)
    is_procedure = any(PROCEDURE.fullmatch(_key(label)) for label in labels) or any(
        each in AS_PROCEDURES and each not in ICD_VERSIONS for each in systems
    )
    concept_id = next(iter(cells["concept_id"]), "0")
    if concept_id != "0" and not (code and system in ICD_VERSIONS):
        return _concept_items(concept_id, None, None)
    if not code:
        return []
    if not system and (unknown := _unknown_systems(cells)):
        raise ValueError(f"unknown system {unknown[0][:40]!r}; use one of {', '.join(SYSTEMS)}")
    if is_procedure and system in AS_PROCEDURES:
        vocabulary, codes = procedures.procedure_range(code, AS_PROCEDURES[system])
        return [Item(first_code=codes.first, last_code=codes.last, vocabulary=vocabulary)]
    if system in ICD_VERSIONS:
        return icd_items(code, ICD_VERSIONS[system])
    if system == "OMOP":
        return _concept_items(code, None, None)
    if system:
        # A value set lists each descendant that it means.
        return [Item(None, code, code, includes_descendants=False, vocabulary=system)]
    return _of_either_icd_version(code)


def _unknown_systems(cells: Mapping[str, list[str]]) -> list[str]:
    """A `type` may hold any remark, such as `primary`, so only a known system there is heeded."""
    labels = [*cells["system"], *cells["code_type"]]
    return [
        label
        for label in labels
        if not (PROCEDURE.fullmatch(_key(label)) or DIAGNOSIS.fullmatch(_key(label)))
    ]


def _of_either_icd_version(code: str) -> list[Item]:
    readings = []
    for version in ICD_VERSIONS.values():
        with suppress(ValueError):
            readings.append(icd_items(code, version))
    if len(readings) != 1:
        raise ValueError(
            f"{code[:40]!r} is a code in {'both ICD versions' if readings else 'no ICD version'}; "
            "check it, and give its `system` column as icd9, icd10 or omop"
        )
    return readings[0]


def _flag(cells: Mapping[str, list[str]], role: str, default: bool) -> bool:
    if not cells[role]:
        return default
    word = cells[role][0].lower().removesuffix(".0")
    if word not in (*YES, *NO):
        raise ValueError(f"{role} {cells[role][0][:40]!r} is not understood; write yes or no")
    return word in YES


def _system(label: str | None) -> str | None:
    return next((name for name, form in SYSTEMS.items() if re.fullmatch(form, _key(label))), None)


def _key(label: str | None) -> str:
    return re.sub(r"[\W_]", "", (label or "").lower())
