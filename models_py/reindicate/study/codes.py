"""Lists of codes in study.yml, checked as they are read."""

import re
from functools import partial
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator

from reindicate.terminology.icd import IcdVersion, icd_ranges
from reindicate.terminology.procedures import procedure_range


def _checked_icd(typed: str, version: IcdVersion) -> str:
    icd_ranges(typed, version)
    return typed


def _checked_procedure(typed: str) -> str:
    procedure_range(typed)
    return typed


def _checked_loinc(typed: str) -> str:
    if not re.fullmatch(r"\d{1,7}-\d", typed, re.ASCII):
        raise ValueError(f"{typed[:40]!r} is not a LOINC code; write it as in 4548-4")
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
ProcedureCodes = Annotated[
    list[Annotated[str, AfterValidator(_checked_procedure)]], BeforeValidator(_split_at_commas)
]
LoincCodes = Annotated[
    list[Annotated[str, AfterValidator(_checked_loinc)]], BeforeValidator(_split_at_commas)
]
