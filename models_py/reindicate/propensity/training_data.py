"""What the models learn from."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np

from reindicate.estimators.arrays import Array
from reindicate.propensity.baseline import N_RECENCY_BINS, Baseline
from reindicate.propensity.cohorts import NO_EVENT, NOT_AT_RISK, Cohorts, FollowUpEnd
from reindicate.propensity.histories import Histories
from reindicate.study import Study

N_FOLDS = 2


class Endpoint(IntEnum):
    """The endpoints that follow the study's outcomes, by their position from the last."""

    DEATH = -3
    DISENROLMENT = -2
    STOPPING = -1


@dataclass(frozen=True)
class TrainingData:
    baseline: Baseline
    histories: Histories
    person: Array
    """The person of each index date, numbered from 0."""
    drug: Array
    """The exposure started. Ingredients are numbered first; only their rows are learnt from."""
    drug_covariates: Array
    """Each ingredient exposure's own covariate id."""
    is_event: Array
    """Endpoints by index dates."""
    days_at_risk: Array
    """Endpoints by index dates; 0 where the endpoint came before the index date."""
    horizon: int
    seed: int
    max_training_people: int

    @classmethod
    def of(cls, cohorts: Cohorts, study: Study) -> "TrainingData":
        event_day = cohorts.event_day[:, : len(cohorts.outcomes)].T
        days = cohorts.follow_up_days
        days_to_outcome = np.where(
            event_day > NO_EVENT, event_day, days * (event_day != NOT_AT_RISK)
        )
        return cls(
            baseline=cohorts.baseline,
            histories=cohorts.histories,
            person=cohorts.person,
            drug=cohorts.exposure,
            drug_covariates=np.array(
                [
                    each.ingredient_covariates[0]
                    for each in cohorts.exposures
                    if each.level == "ingredient"
                ],
                np.intp,
            ),
            # The outcomes, then each `Endpoint`.
            is_event=np.vstack(
                [
                    event_day > NO_EVENT,
                    cohorts.follow_up_end == FollowUpEnd.DEATH,
                    cohorts.follow_up_end == FollowUpEnd.DISENROLLED,
                    cohorts.protocol_days < days,
                ]
            ),
            days_at_risk=np.vstack([days_to_outcome, days, days, cohorts.protocol_days]).astype(
                event_day.dtype
            ),
            horizon=study.design.follow_up_days,
            seed=study.analysis.seed,
            max_training_people=study.analysis.max_training_people,
        )

    @property
    def n_drugs(self) -> int:
        return len(self.drug_covariates)

    @cached_property
    def drug_of_flag(self) -> Array:
        """The ingredient exposure that each recency flag records, or else `n_drugs`."""
        drug = np.full(self.baseline.n_covariates, self.n_drugs)
        drug[self.drug_covariates] = np.arange(self.n_drugs)
        return drug.repeat(N_RECENCY_BINS)

    def held_out(self, fold: int) -> Array:
        return np.flatnonzero(self._draw % N_FOLDS == fold)

    def training(self, fold: int) -> Array:
        """No person is in both this and `held_out`."""
        draw = self._draw
        is_sampled = draw < self.max_training_people * N_FOLDS // (N_FOLDS - 1)
        return np.flatnonzero((draw % N_FOLDS != fold) & is_sampled & (self.drug < self.n_drugs))

    @property
    def second_split(self) -> Array:
        """Halves that cut across the folds, for a model that takes the networks' scores as input.

        Within the same folds it would learn from the data behind the scores, and count it twice.
        """
        return self._draw // N_FOLDS % 2 == 1

    @cached_property
    def _draw(self) -> Array:
        return np.random.default_rng(self.seed).permutation(self.person.max() + 1)[self.person]
