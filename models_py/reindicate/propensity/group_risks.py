"""Each index date's predicted risk of every diagnosis group, cross-fitted by person.

Rates are linear in the covariates, so that all groups share one factorisation. Each group's
coefficients are shrunk towards those of all groups together: who falls ill often, whatever with.
"""

import numpy as np

from reindicate.estimators.arrays import Array
from reindicate.propensity.baseline import N_RECENCY_BINS
from reindicate.propensity.cohorts import NO_EVENT, NOT_AT_RISK, Cohorts
from reindicate.propensity.diagnosis_groups import DiagnosisGroups
from reindicate.propensity.training_data import N_FOLDS, TrainingData

MAX_COVARIATES = 600
MAX_TRAINING_ROWS = 100_000
ROWS_PER_CHUNK = 20_000
FADING_DAYS = 180
# In events: a covariate seen before this many of them is trusted by half.
PENALTY = 150.0
MIN_RELATIVE_RATE = 0.15


def predict_group_risks(
    cohorts: Cohorts, groups: DiagnosisGroups, data: TrainingData, other_hazards: Array
) -> Array:
    """Index dates by groups. `other_hazards` are log hazards of other endpoints, by index dates."""
    baseline = cohorts.baseline
    n_seen = baseline.recency.count_nonzero(axis=0).reshape(-1, N_RECENCY_BINS).sum(axis=1)
    commonest = np.argsort(-n_seen, kind="stable")[:MAX_COVARIATES]

    def predictors(rows: Array) -> Array:
        seen = baseline.last_seen(rows)[:, commonest].astype(np.float32)
        ever = seen.sign().toarray()
        seen.data = np.exp(-seen.data / FADING_DAYS)
        return np.hstack([baseline.splines(rows, other_hazards[:, rows].T), ever, seen.toarray()])

    risks = np.zeros(groups.event_day.shape, np.float16)
    for fold in range(N_FOLDS):
        training = data.training(fold)
        training = training[:: 1 + len(training) // MAX_TRAINING_ROWS]
        if not len(training):
            continue
        days = groups.event_day[training], cohorts.follow_up_days[training, None]
        rate, centre, slopes = _fit(predictors(training), *days, data.horizon)
        held_out = data.held_out(fold)
        for rows in np.split(held_out, range(ROWS_PER_CHUNK, len(held_out), ROWS_PER_CHUNK)):
            relative = predictors(rows) @ slopes + (1 - centre @ slopes)
            risks[rows] = -np.expm1(-rate * np.maximum(relative, MIN_RELATIVE_RATE))
    return risks


def _fit(
    predictors: Array, event_day: Array, days_followed: Array, horizon: int
) -> tuple[Array, Array, Array]:
    """Each group's mean rate, the predictors' means, and their slopes on the relative rates."""
    is_event = event_day > NO_EVENT
    days = np.where(is_event, event_day, days_followed.astype(event_day.dtype))
    time = days * (event_day != NOT_AT_RISK) / np.float32(horizon)
    n_events = is_event.sum(axis=0, dtype=np.float32) + 0.5
    rate = n_events / (time.sum(axis=0) + 1)

    share = (days_followed[:, 0] / max(days_followed.sum(), 1)).astype(np.float32)
    centre = share @ predictors
    predictors -= centre
    scores = predictors.T @ (is_event - rate * time)
    predictors *= np.sqrt(share)[:, None]
    variance, axes = np.linalg.eigh(predictors.T @ predictors)
    scores, information = axes.T @ scores, np.maximum(variance, 0)[:, None] * n_events
    shared = scores.sum(axis=1, keepdims=True) / (information.sum(axis=1, keepdims=True) + PENALTY)
    return rate, centre, axes @ ((scores + PENALTY * shared) / (information + PENALTY))
