"""Fit the network and the outcome model, and give each trial what it should adjust for."""

from dataclasses import dataclass, field, replace
from itertools import chain, zip_longest
from typing import Self

import numpy as np
from scipy import sparse

from reindicate.estimators.arrays import Array
from reindicate.propensity.baseline import N_RECENCY_BINS
from reindicate.propensity.cohorts import Cohorts
from reindicate.propensity.model import SLIGHT_PENALTY, PropensityModel, no_values
from reindicate.propensity.prognosis import NetworkSummary, predict_hazards
from reindicate.propensity.risk_factors import pair_columns, with_lower_penalty
from reindicate.propensity.training_data import TrainingData
from reindicate.runners import Progress, Runner
from reindicate.study import Study

# All outcomes share this many pairs of risk factors. Each outcome's strongest come first.
MAX_SHARED_PAIRS = 8
# These penalties are strong because, after the network, a covariate has little left to add.
EVER_PENALTY = 15.0
RECENCY_PENALTY = 60.0
# The network's logit is trusted this far from its middle; beyond, it reflects a masked drug.
MAX_LOGIT_SPREAD = 8.0


@dataclass(frozen=True)
class Lstm(PropensityModel):
    # Calendar time is included because it sets how long the data can follow a person.
    n_outcome_predictors = 3

    summaries: Array = field(default_factory=no_values)
    """Columns that every trial adjusts for: axes of prescribing, and pairs of risk factors."""
    risk_factors: Array = field(default_factory=lambda: np.empty(0, np.intp))

    @classmethod
    def fit(cls, cohorts: Cohorts, study: Study, progress: Progress, runner: Runner) -> Self:
        # Importing torch takes seconds, which a `logistic` screen or a resumed run need not pay.
        from reindicate.propensity.lstm.cross_fitting import TrialArms, cross_fit

        data = TrainingData.of(cohorts, study)
        arms = TrialArms(_members_by_row(cohorts), *_arm_drugs(cohorts, data))
        network = cross_fit(data, arms, study.analysis.device, runner, progress)
        model = cls(
            network.log_hazards,
            network.member_logits,
            network.attention.share,
            network.attention.n_people,
            network.prescribing_axes,
        )
        # `all` has no events of its own. A diagnosis group gets its prognosis when it is refitted.
        return model if study.has_all_outcomes else model.with_prognosis(cohorts, study, runner)

    def with_prognosis(self, cohorts: Cohorts, study: Study, runner: Runner) -> Self:
        data, outcomes = TrainingData.of(cohorts, study), range(len(cohorts.outcomes))
        summary = NetworkSummary(self.summaries, self.log_hazards)
        prognosis = predict_hazards(data, summary, outcomes, runner)
        log_hazards = self.log_hazards.copy()
        log_hazards[outcomes] = prognosis.log_hazards
        factors = prognosis.risk_factors
        by_rank = chain.from_iterable(zip_longest(*(each.pairs for each in factors)))
        pairs = list(dict.fromkeys(pair for pair in by_rank if pair))[:MAX_SHARED_PAIRS]
        paired = pair_columns(cohorts.baseline, np.arange(len(cohorts.person)), pairs)
        covariates = [covariate for each in factors for covariate in each.covariates]
        return replace(
            self,
            log_hazards=log_hazards,
            summaries=np.hstack([self.summaries, paired]),
            risk_factors=np.unique(covariates).astype(np.intp),
        )

    def dense_predictors(self, cohorts: Cohorts, members: Array) -> Array:
        rows, logit = cohorts.member_rows[members], self.member_logits[members]
        log_hazards = self.log_hazards[: len(cohorts.outcomes)].take(rows, axis=1).T
        return cohorts.baseline.splines(
            rows,
            np.clip(logit - np.median(logit), -MAX_LOGIT_SPREAD, MAX_LOGIT_SPREAD),
            self.summaries.take(rows, axis=0),
            log_hazards - log_hazards.mean(axis=0),
        )

    def penalty(self, cohorts: Cohorts) -> Array:
        penalty = np.full((len(cohorts.covariates), N_RECENCY_BINS), RECENCY_PENALTY)
        penalty[:, -1] = np.where(cohorts.is_required_covariate, SLIGHT_PENALTY, EVER_PENALTY)
        return with_lower_penalty(penalty, self.risk_factors)


def _members_by_row(cohorts: Cohorts) -> sparse.csr_array:
    n_members = len(cohorts.member_rows)
    bounds = np.array([*(trial.members.start for trial in cohorts.trials), n_members], np.int32)
    return sparse.csc_array(
        (np.arange(n_members, dtype=np.int32), cohorts.member_rows, bounds),
        shape=(len(cohorts.person), len(cohorts.trials)),
    ).tocsr()


def _arm_drugs(cohorts: Cohorts, data: TrainingData) -> tuple[Array, Array]:
    """Trials by ingredient exposures: the drugs that users start, and that comparators start."""
    is_part = np.array(
        [np.isin(data.drug_covariates, each.ingredient_covariates) for each in cohorts.exposures]
    )
    return (
        is_part[[trial.exposure.exposure_id for trial in cohorts.trials]],
        np.array([is_part[trial.comparator_exposures].any(axis=0) for trial in cohorts.trials]),
    )
