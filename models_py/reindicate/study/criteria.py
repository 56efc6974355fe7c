"""What makes an event: which records count, and how many are needed."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from reindicate.study.codes import Icd9Codes, Icd10Codes, LoincCodes, ProcedureCodes
from reindicate.study.cohort_table import CohortTableOrFile
from reindicate.study.section import Section

ConceptId = Annotated[int, Field(gt=0, lt=2**63)]
DrugTerm = Annotated[str, Field(min_length=1)]
MAX_DAYS = 36_525
RECORD_KEYS = (
    "icd9",
    "icd10",
    "concepts",
    "file",
    "procedures",
    "drugs",
    "measurement",
    "death",
    "atlas",
    "cohort",
)


class Measurement(Section):
    loinc: LoincCodes = Field(default=[])
    """LOINC codes of the test."""
    concepts: list[ConceptId] = Field(default=[])
    """OMOP concept ids of the test, descendants included."""
    above: float | None = None
    """Only results greater than this count."""
    below: float | None = None
    """Only results less than this count."""
    unit: str | None = None
    """The unit of those limits, such as `%` or `mg/dL`. Results in another unit do not count.
    Needed where the test comes in several."""

    @model_validator(mode="after")
    def _names_a_test(self) -> Self:
        if not (self.loinc or self.concepts):
            raise ValueError("names no test; give loinc or concepts")
        if self.above is not None and self.below is not None and self.above >= self.below:
            raise ValueError(
                "no result is both above and below those limits; for results outside a range, "
                "write one measurement for each side under any_of"
            )
        return self


class Criterion(Section):
    icd9: Icd9Codes = Field(default=[])
    """ICD-9-CM prefixes or ranges, dots optional."""
    icd10: Icd10Codes = Field(default=[])
    """ICD-10-CM prefixes or ranges, dots optional."""
    concepts: list[ConceptId] = Field(default=[])
    """OMOP concept ids, descendants included."""
    file: Path | None = None
    """More codes: a table with `code` and `system` columns, or a VSAC or ATLAS export."""
    procedures: ProcedureCodes = Field(default=[])
    """CPT, HCPCS, ICD-9-CM or ICD-10-PCS codes or ranges."""
    drugs: list[DrugTerm] = Field(default=[])
    """Fills of systemic products of these drugs (names, ids, ATC codes or groups)."""
    measurement: Measurement | None = None
    """Results of a laboratory test."""
    death: bool = False
    """Death from any cause."""
    atlas: Path | None = None
    """An ATLAS cohort definition (JSON), run on OMOP data. Each entry is an event."""
    cohort: CohortTableOrFile | None = None
    """A cohort that is already built, in OMOP's `cohort` table or a file of it."""
    setting: Literal["any", "inpatient"] = "any"
    """Which diagnoses and procedures count."""
    position: Literal["any", "primary"] = "any"
    """Whether a diagnosis must be the claim's principal or first-listed one."""
    min_claims: int = Field(1, ge=1, le=1_000)
    """Claims on distinct days needed. The event is dated at the confirming claim."""
    min_days_apart: int = Field(1, ge=1, le=MAX_DAYS)
    """With several claims, the fewest days from the first of them to the confirming one."""
    max_days_apart: int | None = Field(None, ge=1, le=MAX_DAYS)
    """With several claims, the most days from the first of them to the confirming one."""
    inpatient_suffices: bool = False
    """With several claims, whether one in hospital is an event by itself."""

    @property
    def names_records(self) -> bool:
        return any(getattr(self, key) for key in RECORD_KEYS)

    @model_validator(mode="after")
    def _names_one_cohort(self) -> Self:
        if self.atlas and self.cohort:
            raise ValueError("gives both atlas and cohort; put each under any_of")
        return self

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
