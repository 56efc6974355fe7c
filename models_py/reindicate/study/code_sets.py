"""Code sets: the disease, outcomes, exclusions, covariates and negative controls."""

import tomllib
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from reindicate.study.codes import Icd9Codes, Icd10Codes
from reindicate.study.section import Section

ConceptId = Annotated[int, Field(gt=0, lt=2**63)]
DrugTerm = Annotated[str, Field(min_length=1)]
MAX_DAYS = 36_525


class CodeSet(Section):
    name: str = Field(min_length=1)
    """What results call it."""
    icd9: Icd9Codes = Field(default=[])
    """ICD-9-CM prefixes or ranges, dots optional."""
    icd10: Icd10Codes = Field(default=[])
    """ICD-10-CM prefixes or ranges, dots optional."""
    concepts: list[ConceptId] = Field(default=[])
    """OMOP concept ids, descendants included."""
    file: Path | None = None
    """More codes: a table with `code` and `system` columns, or a VSAC or ATLAS export."""

    @property
    def has_codes(self) -> bool:
        return bool(self.icd9 or self.icd10 or self.concepts or self.file)

    @model_validator(mode="after")
    def _needs_codes(self) -> Self:
        if not self.has_codes:
            raise ValueError(f"{self.name!r} has no codes; give icd9, icd10, concepts or file")
        return self


class Disease(CodeSet):
    """A code set, or the name `everyone` with no codes."""

    @property
    def is_everyone(self) -> bool:
        return self.name.lower() == "everyone" and not self.has_codes

    @model_validator(mode="after")
    def _needs_codes(self) -> Self:
        if not (self.has_codes or self.is_everyone):
            raise ValueError(
                f"{self.name!r} has no codes; give icd9, icd10, concepts or file, "
                "or write `disease: everyone`"
            )
        return self


def _name_alone(value: Any) -> Any:
    return {"name": value} if isinstance(value, str) else value


DiseaseOrEveryone = Annotated[Disease, BeforeValidator(_name_alone)]


class Outcome(CodeSet):
    setting: Literal["any", "inpatient"] = "any"
    """Which claims count as the event."""
    min_claims: int = Field(1, ge=1, le=1_000)
    """Claims on distinct days needed. The event is dated at the confirming claim."""
    min_days_apart: int = Field(1, ge=1, le=MAX_DAYS)
    """With several claims, the fewest days from the first of them to the confirming one."""
    max_days_apart: int | None = Field(None, ge=1, le=MAX_DAYS)
    """With several claims, the most days from the first of them to the confirming one."""
    inpatient_suffices: bool = False
    """With several claims, whether one in hospital is an event by itself."""
    lag_days: int = Field(0, ge=0)
    """Someone whose event falls within this many days of the index date is left out."""
    acute: bool = False
    """Whether an early effect is expected, so that one which fades later casts no doubt on it."""

    @model_validator(mode="after")
    def _claims_can_confirm(self) -> Self:
        rules = {
            "min_days_apart": self.min_days_apart > 1,
            "max_days_apart": self.max_days_apart,
            "inpatient_suffices": self.inpatient_suffices,
        }
        for key, is_set in rules.items():
            if is_set and self.min_claims == 1:
                raise ValueError(f"{key} would be ignored; set min_claims to 2 or more")
        shortest = max(self.min_days_apart, self.min_claims - 1)
        if self.max_days_apart is not None and self.max_days_apart < shortest:
            raise ValueError(
                f"no claims could confirm it; set max_days_apart to {shortest} or more"
            )
        return self


class NegativeControl(CodeSet):
    except_drugs: list[DrugTerm] = Field(default=[])
    """Drugs (names, ids or ATC codes) that may truly affect it, whose trials do not use it."""


BUILT_IN_CONTROLS = [
    NegativeControl(name=name, **codes)
    for name, codes in tomllib.loads(
        files("reindicate.study").joinpath("negative_controls.toml").read_text("utf-8")
    ).items()
]
