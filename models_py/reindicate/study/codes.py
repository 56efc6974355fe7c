"""Lists of ICD codes in study.yml, checked as they are read."""

from functools import partial
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator

from reindicate.terminology.icd import IcdVersion, icd_ranges


def _checked_icd(typed: str, version: IcdVersion) -> str:
    icd_ranges(typed, version)
    return typed


def _split_at_commas(values: Any) -> Any:
    """`icd9: 410, 411` is one string to YAML."""
    if not isinstance(values, list) or not all(isinstance(value, str) for value in values):
        return values
    return [code for value in values for code in value.strip(", ").split(",")]


Icd9Codes = Annotated[
    list[Annotated[str, AfterValidator(partial(_checked_icd, version=9))]],
    BeforeValidator(_split_at_commas),
]
Icd10Codes = Annotated[
    list[Annotated[str, AfterValidator(partial(_checked_icd, version=10))]],
    BeforeValidator(_split_at_commas),
]
