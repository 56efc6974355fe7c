"""`logistic`: the paper's baseline, of ridge regressions on ever-seen flags, age and sex."""

from dataclasses import replace
from typing import Self

import numpy as np

from reindicate.estimators.arrays import Array
from reindicate.propensity.baseline import AGE_AND_SEX, N_RECENCY_BINS
from reindicate.propensity.cohorts import Cohorts
from reindicate.propensity.model import SLIGHT_PENALTY, PropensityModel
from reindicate.propensity.prognosis import predict_hazards
from reindicate.propensity.training_data import TrainingData
from reindicate.runners import Progress, Runner
from reindicate.study import Study


class Logistic(PropensityModel):
    @classmethod
    def fit(cls, cohorts: Cohorts, study: Study, progress: Progress, runner: Runner) -> Self:
        data = TrainingData.of(cohorts, study)
        return cls(predict_hazards(data, None, range(len(data.is_event)), runner).log_hazards)

    def with_prognosis(self, cohorts: Cohorts, study: Study, runner: Runner) -> Self:
        data, outcomes = TrainingData.of(cohorts, study), range(len(cohorts.outcomes))
        log_hazards = self.log_hazards.copy()
        log_hazards[outcomes] = predict_hazards(data, None, outcomes, runner).log_hazards
        return replace(self, log_hazards=log_hazards)

    def dense_predictors(self, cohorts: Cohorts, members: Array) -> Array:
        return cohorts.baseline.standardised(cohorts.member_rows[members], AGE_AND_SEX)

    def penalty(self, cohorts: Cohorts) -> Array:
        penalty = np.full((len(cohorts.covariates), N_RECENCY_BINS), np.inf)
        penalty[:, -1] = SLIGHT_PENALTY
        return penalty
