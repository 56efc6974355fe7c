"""A code set as a list of items, from study.yml, a table of codes or an ATLAS export."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from reindicate.errors import ReindicateError
from reindicate.ingest.files import read_json, read_table
from reindicate.study.code_sets import CodeSet, ConceptId
from reindicate.study.folder import StudyFolder
from reindicate.terminology.icd import IcdVersion, icd_ranges

MAX_FILE_BYTES = 100_000_000
SYSTEM_COLUMNS = ("system", "code_system", "vocabulary", "vocabulary_id", "icd_version")
ICD_VERSIONS: dict[str, IcdVersion] = {
    "9": 9,
    "icd9": 9,
    "icd9cm": 9,
    "10": 10,
    "icd10": 10,
    "icd10cm": 10,
}
CONCEPT_SYSTEMS = ("omop", "concept", "concepts", "conceptid")
_CONCEPT_ID = TypeAdapter(ConceptId)


@dataclass(frozen=True)
class Item:
    """A range of ICD codes, or one OMOP concept."""

    icd_version: int | None = None
    first_code: str | None = None
    last_code: str | None = None
    concept_id: int | None = None
    includes_descendants: bool = True
    is_excluded: bool = False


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


def code_set_items(code_set: CodeSet, folder: StudyFolder) -> list[Item]:
    return [
        *(item for code in code_set.icd9 for item in _icd_items(code, 9)),
        *(item for code in code_set.icd10 for item in _icd_items(code, 10)),
        *(Item(concept_id=concept_id) for concept_id in code_set.concepts),
        *(_file_items(folder.resolve(code_set.file)) if code_set.file else []),
    ]


def _icd_items(typed: str, version: IcdVersion) -> list[Item]:
    return [Item(version, codes.first, codes.last) for codes in icd_ranges(typed, version)]


def _file_items(path: Path) -> list[Item]:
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
        version = ICD_VERSIONS.get(_system_key(concept.vocabulary))
        items = (
            _icd_items(concept.code, version)
            if version and concept.code
            else [Item(concept_id=concept.concept_id)]
        )
        for item in items:
            yield replace(
                item,
                includes_descendants=bool(entry.includes_descendants),
                is_excluded=bool(entry.is_excluded),
            )


def _table_items(path: Path) -> Iterator[Item]:
    table = read_table(path, required=["code"], optional=SYSTEM_COLUMNS)
    for row in table.drop_nulls("code").iter_rows(named=True):
        system = next((row[name] for name in SYSTEM_COLUMNS if row.get(name)), None)
        yield from _row_items(row["code"], system)


def _row_items(code: str, system: str | None) -> list[Item]:
    key = _system_key(system)
    if key in ICD_VERSIONS:
        return _icd_items(code, ICD_VERSIONS[key])
    if key in CONCEPT_SYSTEMS:
        try:
            return [Item(concept_id=_CONCEPT_ID.validate_python(code))]
        except ValidationError:
            raise ValueError(f"{code[:40]!r} is not a concept id; write a whole number") from None
    if system:
        raise ValueError(f"unknown system {system[:40]!r}; use icd9, icd10 or omop")
    readings = []
    for version in set(ICD_VERSIONS.values()):
        with suppress(ValueError):
            readings.append(_icd_items(code, version))
    if len(readings) != 1:
        raise ValueError(
            f"{code[:40]!r} is a code in {'both ICD versions' if readings else 'no ICD version'}; "
            "check it, and give its `system` column as icd9, icd10 or omop"
        )
    return readings[0]


def _system_key(system: str | None) -> str:
    return re.sub(r"[\W_]", "", (system or "").lower())
