"""What notes and claims have in common, once they are read."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import polars as pl


class Count(NamedTuple):
    measure: str
    value: int
    is_patient_level: bool = False


@dataclass(frozen=True)
class Evidence:
    """A `code` is an integer that stands for a concept of the lexicon, a diagnosis or a drug."""

    source: Literal["notes", "claims"]
    n_people: int
    events_sql: str
    """Selects person_id, event_date, code and sentence_id from the warehouse."""
    drugs: pl.DataFrame
    """code, drug_id, drug_name, and whatever else links it, for each drug that occurs."""
    conditions: pl.DataFrame
    """code, indication_id: each indication that a condition falls under; null if there is none."""
    indications: pl.DataFrame
    """disease_key, indication_id, indication_name: where the tables' diseases stand in the data."""
    subtypes: pl.DataFrame
    """indication_id, broader_id."""
    counts: list[Count]
