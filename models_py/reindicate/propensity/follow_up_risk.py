"""How each person's risk of each outcome changes with what is recorded during follow-up.

People stop a drug because they are getting worse. Weights that undo this must know who is.
"""

import math

import numpy as np

from reindicate.estimators.arrays import Array, Clusters
from reindicate.estimators.ridge import DesignMatrix, fit_ridge, hazard_loss
from reindicate.propensity.baseline import N_RECENCY_BINS, Baseline, by_recency
from reindicate.propensity.cohorts import NO_EVENT, NOT_AT_RISK, Cohorts
from reindicate.propensity.histories import spans
from reindicate.propensity.risk_factors import find_risk_factors, with_lower_penalty
from reindicate.propensity.timelines import MAX_TIMELINES, Timelines, moments, packed

MIN_INTERVAL_DAYS, MAX_INTERVALS = 30, 25
# The models are fitted to a sample of whole people, with about this many intervals in all.
MAX_TRAINING_INTERVALS = 1_000_000
ROWS_PER_CHUNK = 4000


def interval_days(horizon: int) -> int:
    return max(MIN_INTERVAL_DAYS, math.ceil(horizon / MAX_INTERVALS))


def risk_changes(cohorts: Cohorts, horizon: int, log_hazards: Array) -> Array:
    """Log hazard ratios against the baseline's prediction: outcomes by intervals by index dates.

    Each is from the codes recorded after the index date and before its interval begins.
    """
    step = interval_days(horizon)
    starts = np.arange(0, horizon, step)
    every = 1 + int(np.ceil(cohorts.follow_up_days / step).sum()) // MAX_TRAINING_INTERVALS
    sample = np.flatnonzero(cohorts.person % every == 0)[:MAX_TIMELINES]
    position, interval = np.nonzero(starts < cohorts.follow_up_days[sample, None])
    training = _seen_since_index_date(cohorts, sample, position, starts[interval])
    coefficients = [
        _fit(cohorts, training, sample[position], starts[interval], step, outcome, log_hazards)
        for outcome in range(len(cohorts.outcomes))
    ]

    changes = np.zeros((len(coefficients), len(starts), len(cohorts.person)), np.float16)
    for first in range(0, len(cohorts.person), ROWS_PER_CHUNK):
        rows = np.arange(first, min(first + ROWS_PER_CHUNK, len(cohorts.person)))
        position, interval = np.indices((len(rows), len(starts))).reshape(2, -1)
        seen = _seen_since_index_date(cohorts, rows, position, starts[interval])
        flags = seen.recency_flags(np.arange(len(position)))
        design = DesignMatrix(np.empty((len(position), 0)), flags, N_RECENCY_BINS)
        changes[:, interval, rows[position]] = [design.flag_effects(each) for each in coefficients]
    return changes


def _fit(
    cohorts: Cohorts,
    seen: Baseline,
    rows: Array,
    start: Array,
    step: int,
    outcome: int,
    log_hazards: Array,
) -> Array:
    """The coefficients of the recency flags. `seen`, `rows` and `start` have a row per interval."""
    event_day = cohorts.event_day[rows, outcome]
    days = np.where(event_day > NO_EVENT, event_day, cohorts.follow_up_days[rows]) - start
    kept = np.flatnonzero((days > 0) & (event_day != NOT_AT_RISK))
    is_event = (event_day[kept] > NO_EVENT) & (days[kept] <= step)
    penalty = np.full((seen.n_covariates, N_RECENCY_BINS), np.inf)
    if not is_event.any():
        return np.zeros(penalty.shape)
    predicted, elapsed = log_hazards[outcome, rows[kept]], np.log1p(start[kept] / step)
    dense = np.column_stack([predicted - predicted.mean(), elapsed, elapsed == 0])
    design = DesignMatrix(dense.astype(np.float32), seen.recency_flags(kept), N_RECENCY_BINS)
    loss = hazard_loss(is_event, np.minimum(days[kept], step) / step)
    factors = find_risk_factors(seen, kept, design, loss, Clusters(cohorts.person[rows[kept]]))
    return fit_ridge(design, loss, with_lower_penalty(penalty, factors.covariates)).flags


def _seen_since_index_date(cohorts: Cohorts, rows: Array, position: Array, day: Array) -> Baseline:
    """The codes that followed the index date at each `position` in `rows`, as of `day` after it."""
    histories, records = cohorts.histories, []
    for stream in (histories.diagnoses, histories.prescriptions):
        visits, n_visits = spans(stream.visit_offsets, histories.history[rows])
        row = np.repeat(np.arange(len(rows)), n_visits)
        days_after = stream.day[visits] - histories.day[rows][row]
        is_later = days_after > 0
        events, n_codes = spans(stream.code_offsets, visits[is_later])
        moment = np.repeat(moments(row, days_after)[is_later], n_codes)
        records.append(packed(moment, stream.codes[events]))
    timelines = Timelines.unpack(np.sort(np.concatenate(records)), cohorts.baseline.n_covariates)
    last_seen = timelines.last_seen(moments(position, day))
    return Baseline(np.empty((len(position), 0), np.float32), (), by_recency(last_seen))
