"""The outcomes of `outcomes: all`, as arrays in the order of `index_id`."""

from dataclasses import dataclass

from reindicate.estimators.arrays import Array


@dataclass(frozen=True)
class DiagnosisGroups:
    names: list[str]
    overlapping_controls: list[list[int]]
    """For each group, the outcome ids of the negative controls that share a code with it."""
    event_day: Array
    """Index dates by groups, as in `Cohorts.event_day`."""
    is_within_lag: Array
    """Index dates by groups: whether the lag challenge leaves the index date out."""
