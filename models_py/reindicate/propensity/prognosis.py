"""Each index date's predicted hazard of each endpoint, cross-fitted by person."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reindicate.estimators.arrays import Array, Clusters
from reindicate.estimators.ridge import DesignMatrix, Loss, RidgeFit, fit_ridge, hazard_loss
from reindicate.propensity.baseline import AGE_AND_SEX, N_RECENCY_BINS
from reindicate.propensity.risk_factors import (
    RiskFactors,
    find_risk_factors,
    pair_columns,
    with_lower_penalty,
)
from reindicate.propensity.training_data import TrainingData
from reindicate.runners import Runner

LOGISTIC_PENALTY = 100.0
# Of a covariate that is no risk factor, beside the network.
REMAINDER_PENALTY = 1000.0
# Rows that all endpoints' fits may read between them, and the least and most that one gets.
ROW_BUDGET, MIN_ROWS, MAX_ROWS = 1_000_000, 50_000, 300_000
ROWS_PER_CHUNK = 20_000
LOG_HAZARD_RANGE = (-10, 3)


@dataclass(frozen=True)
class NetworkSummary:
    prescribing_axes: Array
    log_hazards: Array

    @cached_property
    def mean_log_hazards(self) -> Array:
        means: Array = self.log_hazards.mean(axis=1)
        return means


@dataclass(frozen=True)
class Prognosis:
    log_hazards: Array
    """Endpoints by index dates."""
    risk_factors: list[RiskFactors]


def predict_hazards(
    data: TrainingData, network: NetworkSummary | None, endpoints: range, runner: Runner
) -> Prognosis:
    """With a network, refine its outcome head by the outcome's own risk factors.

    Without, the model sees what the paper's logistic baseline sees: ever-seen flags, age and sex.
    """
    job = _Job(data, network, min(max(ROW_BUDGET // len(endpoints), MIN_ROWS), MAX_ROWS))
    factors = (
        list(runner(_find_factors, job, endpoints)) if network else [RiskFactors()] * len(endpoints)
    )
    log_hazards = np.zeros((len(endpoints), len(data.drug)), np.float32)
    tasks = [(half, dict(zip(endpoints, factors, strict=True))) for half in (False, True)]
    for rows, predicted in runner(_predict_half, job, tasks):
        log_hazards[:, rows] = predicted
    return Prognosis(log_hazards, factors)


@dataclass(frozen=True)
class _Job:
    data: TrainingData
    network: NetworkSummary | None
    max_rows: int

    @cached_property
    def sample(self) -> Array:
        """Spread over all people: a person's second index date says less than another's first."""
        rows = np.flatnonzero(self.data.drug < self.data.n_drugs)
        n_rows = min(len(rows), self.max_rows)
        return rows[np.arange(n_rows) * len(rows) // n_rows]

    @cached_property
    def sample_design(self) -> DesignMatrix:
        return self.design(self.sample)

    def design(self, rows: Array) -> DesignMatrix:
        baseline = self.data.baseline
        dense = baseline.splines(rows) if self.network else baseline.standardised(rows, AGE_AND_SEX)
        return DesignMatrix(dense, baseline.recency_flags(rows), N_RECENCY_BINS)

    def extended(
        self, design: DesignMatrix, rows: Array, endpoint: int, factors: RiskFactors
    ) -> DesignMatrix:
        if not self.network:
            return design
        dense = [
            design.dense,
            self.network.prescribing_axes[rows],
            self.network.log_hazards[endpoint, rows] - self.network.mean_log_hazards[endpoint],
            pair_columns(self.data.baseline, rows, factors.pairs),
        ]
        return DesignMatrix(np.column_stack(dense), design.flags, design.n_bins)

    def loss(self, rows: Array, endpoint: int) -> Loss | None:
        data = self.data
        is_event, days = data.is_event[endpoint, rows], data.days_at_risk[endpoint, rows]
        return hazard_loss(is_event, days / data.horizon) if is_event.any() else None


def _find_factors(job: _Job, endpoint: int) -> RiskFactors:
    data, rows = job.data, job.sample
    if not (loss := job.loss(rows, endpoint)):
        return RiskFactors()
    clusters = Clusters(data.person[rows])
    return find_risk_factors(data.baseline, rows, job.sample_design, loss, clusters)


def _predict_half(job: _Job, task: tuple[bool, dict[int, RiskFactors]]) -> tuple[Array, Array]:
    half, factors = task
    is_held_out = job.data.second_split == half
    training = job.sample[~is_held_out[job.sample]]
    design = job.design(training)
    penalty = np.full((job.data.baseline.n_covariates, N_RECENCY_BINS), np.inf)
    penalty[:, -1] = REMAINDER_PENALTY if job.network else LOGISTIC_PENALTY
    fits: dict[int, RidgeFit] = {
        endpoint: fit_ridge(
            job.extended(design, training, endpoint, found),
            loss,
            with_lower_penalty(penalty, found.covariates),
        )
        for endpoint, found in factors.items()
        if (loss := job.loss(training, endpoint))
    }

    held_out = np.flatnonzero(is_held_out)
    predicted = np.full((len(factors), len(held_out)), -np.inf, np.float32)
    for start in range(0, len(held_out), ROWS_PER_CHUNK):
        chunk = slice(start, start + ROWS_PER_CHUNK)
        design = job.design(held_out[chunk])
        for position, (endpoint, found) in enumerate(factors.items()):
            if endpoint in fits:
                extended = job.extended(design, held_out[chunk], endpoint, found)
                predicted[position, chunk] = fits[endpoint].predict(extended)
    return held_out, predicted.clip(*LOG_HAZARD_RANGE)
