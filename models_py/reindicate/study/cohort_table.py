"""A cohort that OHDSI's tools have built, as an event definition names it."""

from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from reindicate.study.section import Section


class CohortTable(Section):
    table: str | None = None
    """A table of the source, such as `results.cohort`."""
    file: Path | None = None
    """Or a file of that table, with `subject_id` and `cohort_start_date`."""
    id: int | None = Field(None, ge=0, lt=2**63)
    """Its `cohort_definition_id`. It may be left out if the table holds one cohort."""
    known_after_days: int = Field(0, ge=0, le=36_525)
    """How far the cohort's definition looks past its start. Except as an outcome or a negative
    control, an entry is dated that much later."""

    @model_validator(mode="after")
    def _names_one_table(self) -> Self:
        if (self.table is None) == (self.file is None):
            raise ValueError("give either table or file, as in {table: results.cohort, id: 1771}")
        return self


def _file_alone(value: Any) -> Any:
    return {"file": value} if isinstance(value, str) else value


CohortTableOrFile = Annotated[CohortTable, BeforeValidator(_file_alone)]
