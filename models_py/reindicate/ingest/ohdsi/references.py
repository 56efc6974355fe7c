"""The cohorts that the study's event definitions name, from the `study` schema."""

from dataclasses import dataclass
from pathlib import Path

import duckdb

from reindicate.ingest.ohdsi.definitions import Definition
from reindicate.study import StudyFolder
from reindicate.study.cohort_table import CohortTable

_NAMED = """
    select criterion_id, role, atlas, cohort_table
    from study.criteria inner join study.code_sets using (code_set_id)
    where coalesce(atlas, cohort_table) is not null order by criterion_id
"""


@dataclass(frozen=True)
class Reference:
    criterion_id: int
    role: str
    cohort: Definition | CohortTable

    @property
    def delay_days(self) -> int:
        """What decides the baseline is dated when it is known. An outcome keeps its start."""
        if self.role in ("outcome", "negative_control"):
            return 0
        if isinstance(self.cohort, Definition):
            return self.cohort.days_ahead()
        return self.cohort.known_after_days


def references(warehouse: duckdb.DuckDBPyConnection, folder: StudyFolder) -> list[Reference]:
    return [
        Reference(
            criterion_id,
            role,
            Definition.read(folder.resolve(Path(atlas)))
            if atlas
            else CohortTable.model_validate_json(table),
        )
        for criterion_id, role, atlas, table in warehouse.sql(_NAMED).fetchall()
    ]
