"""The cohort tables of one build, as arrays in the order of `index_id`."""

from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property

import numpy as np
import polars as pl
from scipy import sparse

from reindicate.estimators.arrays import Array
from reindicate.estimators.survival import CENSORED, COMPETING, EVENT, FollowUp
from reindicate.propensity.baseline import Baseline
from reindicate.propensity.diagnosis_groups import DiagnosisGroups
from reindicate.propensity.histories import Histories

# In `event_day`: no event in follow-up, and an event too early for the person to be at risk.
NO_EVENT, NOT_AT_RISK = 0, -1


class FollowUpEnd(IntEnum):
    HORIZON = 0
    DEATH = 1
    DISENROLLED = 2
    END_OF_DATA = 3


@dataclass(frozen=True)
class Exposure:
    exposure_id: int
    level: str
    drug_id: str
    drug_name: str
    ingredient_covariates: list[int]
    excluded_controls: list[int]
    classes: list[str]
    """The ATC class of each of its ingredients, or the id of one that has no class."""

    @property
    def key(self) -> dict[str, str]:
        return {"level": self.level, "drug_id": self.drug_id, "drug_name": self.drug_name}


@dataclass(frozen=True)
class Trial:
    trial_id: int
    exposure: Exposure
    comparator: str
    role: str
    """reported; private (estimated for the others' sake); or built for a challenge or synergy."""
    n_eligible_comparators: int
    comparator_exposures: list[int]
    members: slice
    """Its part of the `member_` arrays of `Cohorts`."""


@dataclass(frozen=True)
class Cohorts:
    exposures: list[Exposure]
    trials: list[Trial]
    member_rows: Array
    member_is_user: Array
    member_days_on_treatment: Array
    """Until the member stops their own arm's drugs, or starts the other arm's."""
    covariates: pl.DataFrame
    """domain, code and name, in the order of `covariate_id`."""
    outcomes: list[str]
    includes_death: list[bool]
    """Whether death is one of the events of each outcome."""
    negative_controls: list[str]

    person: Array
    exposure: Array
    baseline: Baseline
    histories: Histories
    follow_up_days: Array
    follow_up_end: Array
    protocol_days: Array
    event_day: Array
    """Index dates by outcomes, then negative controls."""
    lagged_event_day: Array
    """Index dates by outcomes."""
    histories_with_refills: Histories | None = None
    """Loaded only for `lstm_per_drug`, which reads every fill as the paper does."""
    diagnosis_groups: DiagnosisGroups | None = None
    """Under `outcomes: all`, whose own column of `event_day` is empty."""

    @cached_property
    def n_index_dates(self) -> Array:
        """How many index dates each exposure has."""
        return np.bincount(self.exposure, minlength=len(self.exposures))

    @cached_property
    def is_required_covariate(self) -> Array:
        """Whether the study names each covariate itself."""
        return (self.covariates["domain"] == "custom").to_numpy()

    @cached_property
    def control_event_day(self) -> sparse.csr_array:
        """The negative controls' columns of `event_day`, which are mostly NO_EVENT."""
        return sparse.csr_array(self.event_day[:, len(self.outcomes) :])

    def with_members(self, kept: Array) -> "Cohorts":
        return replace(
            self,
            member_rows=self.member_rows[kept],
            member_is_user=self.member_is_user[kept],
            member_days_on_treatment=self.member_days_on_treatment[kept],
        )

    def follow_up(self, rows: Array, event_day: Array) -> FollowUp:
        """Follow `rows` up to their `event_day`, with death as the competing event."""
        died = self.follow_up_end[rows] == FollowUpEnd.DEATH
        is_event = event_day > NO_EVENT
        return FollowUp(
            np.where(is_event, event_day, self.follow_up_days[rows]),
            np.where(is_event, EVENT, np.where(died, COMPETING, CENSORED)),
        )
