"""What every propensity model offers to a trial. Its arrays are patient level, and stay private."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from reindicate.estimators.arrays import Array
from reindicate.propensity.cohorts import Cohorts, Trial
from reindicate.runners import Progress, Runner
from reindicate.study import Study

# The ridge penalty of a covariate that is adjusted for in full.
SLIGHT_PENALTY = 1.0


def no_values() -> Array:
    return np.empty(0, np.float32)


@dataclass(frozen=True)
class PropensityModel(ABC):
    """A model fitted to a study's cohorts. Each trial refines it by a ridge regression."""

    reads_refills: ClassVar[bool] = False
    """Whether it needs `Cohorts.histories_with_refills`."""
    is_refined_by_trial: ClassVar[bool] = True
    """If false, `member_logits` are a trial's propensities as they stand."""
    n_outcome_predictors: ClassVar[int] = 2
    """How many of the baseline's first numbers (age, sex, year) the outcome regression takes."""

    log_hazards: Array
    """One row for each outcome and each `Endpoint`, and one column for each index date."""
    member_logits: Array = field(default_factory=no_values)
    """The log odds of being a user, for each member of each trial, if the model gives them."""
    attention_share: Array = field(default_factory=no_values)
    attention_people: Array = field(default_factory=no_values)
    risk_changes: Array = field(default_factory=no_values, kw_only=True)
    """For follow-up on treatment: see `follow_up_risk.risk_changes`."""

    @cached_property
    def risks(self) -> Array:
        """The chance of each endpoint within the whole follow-up, laid out as `log_hazards`."""
        return -np.expm1(-np.exp(self.log_hazards))

    @classmethod
    @abstractmethod
    def fit(cls, cohorts: Cohorts, study: Study, progress: Progress, runner: Runner) -> Self: ...

    @abstractmethod
    def with_prognosis(self, cohorts: Cohorts, study: Study, runner: Runner) -> Self:
        """With the outcome model fitted to the outcomes of `cohorts`, and all else kept.

        The outcomes' rows of `log_hazards` are a first guess, which it may build on.
        """

    @abstractmethod
    def dense_predictors(self, cohorts: Cohorts, members: Array) -> Array:
        """The columns of a trial's regression that are not covariate flags.

        `members`, which gives the rows, are positions in the `member_` arrays of `cohorts`.
        """

    @abstractmethod
    def penalty(self, cohorts: Cohorts) -> Array:
        """The ridge penalty of each covariate in each recency bin. Infinity leaves it out."""

    def for_redraw(
        self, cohorts: Cohorts, study: Study, trial: Trial, members: Array, redraw: int
    ) -> Self:
        """The model for `cohorts` that were cut down to one draw of one trial's `members`."""
        if not len(self.member_logits):
            return self
        return replace(self, member_logits=self.member_logits[members])
