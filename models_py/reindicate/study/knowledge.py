"""What is already known about drugs."""

from pathlib import Path
from typing import Annotated

from pydantic import Field

from reindicate.study.section import Section


class Knowledge(Section):
    indications: list[Path] = Field(default=[])
    """Tables of drugs and their uses: DrugCentral, repoDB, MEDI, Medi-Span style or plain CSV."""
    drugs: list[Path] = Field(default=[])
    """Tables of identifiers, synonyms, targets, classes and structures: DrugCentral or DrugBank."""
    cross_references: list[Path] = Field(default=[])
    """Mondo's OBO or SSSOM file, which links the tables' disease ids to those of a lexicon."""
    profiles: list[Path] = Field(default=[])
    """Tables of a drug column and numbers, such as docking scores. Each is one baseline."""
    disease_names: list[str] = Field(default=[])
    """Other names or ids that the tables use for the disease. Enough without a `disease`."""
    precision_at: list[Annotated[int, Field(ge=1, le=100_000)]] = Field(
        default=[6, 9, 20], min_length=1, max_length=100
    )
    """The values of K at which precision is reported."""
