"""The dated drugs and conditions of each person, in one form for notes and claims."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import polars as pl


class Count(NamedTuple):
    """A row of `offlabel_summary`."""

    measure: str
    value: int
    is_patient_level: bool = False


@dataclass(frozen=True)
class CodedEvents:
    """A `code` is an integer that stands for one drug or condition of the notes or claims."""

    source: Literal["notes", "claims"]
    n_people: int
    query: str
    """Selects person_id, event_date, code and sentence_id from the warehouse."""
    drugs: pl.DataFrame
    """code, drug_id, drug_name, and whatever else links it, for each drug that occurs."""
    conditions: pl.DataFrame
    """code, indication_id: each indication that a condition falls under; null if there is none."""
    indications: pl.DataFrame
    """disease_key, indication_id, indication_name: the indication of each known use's disease."""
    subtypes: pl.DataFrame
    """indication_id, broader_id."""
    related: pl.DataFrame
    """disease_key, indication_id: the indications that a known use names in other words."""
    counts: list[Count]
