"""One entry of a code set, as the cohort models read it."""

from dataclasses import dataclass

from reindicate.terminology.icd import IcdVersion, icd_ranges


@dataclass(frozen=True)
class Item:
    """A range of ICD diagnoses, a range of another vocabulary's codes, or one OMOP concept."""

    icd_version: int | None = None
    first_code: str | None = None
    last_code: str | None = None
    concept_id: int | None = None
    includes_descendants: bool = True
    is_excluded: bool = False
    vocabulary: str | None = None
    """OMOP's name for the vocabulary of codes that are not ICD diagnoses, such as CPT4."""


def icd_items(typed: str, version: IcdVersion) -> list[Item]:
    return [Item(version, codes.first, codes.last) for codes in icd_ranges(typed, version)]
