"""How each person's risk of each outcome changes with what is recorded during follow-up.

People stop a drug because they are getting worse. Weights that undo this must know who is.
"""

import math
from collections.abc import Iterator

import numpy as np
from scipy import sparse

from reindicate.estimators.arrays import Array, Clusters
from reindicate.estimators.ridge import DesignMatrix, fit_ridge, hazard_loss
from reindicate.propensity.baseline import N_RECENCY_BINS, Baseline
from reindicate.propensity.cohorts import NO_EVENT, NOT_AT_RISK, Cohorts
from reindicate.propensity.histories import Histories, spans
from reindicate.propensity.risk_factors import find_risk_factors, with_lower_penalty

MIN_INTERVAL_DAYS, MAX_INTERVALS = 30, 25
# The models are fitted to a sample of whole people, with about this many intervals in all.
MAX_TRAINING_INTERVALS = 1_000_000
ROWS_PER_CHUNK = 50_000


def interval_days(horizon: int) -> int:
    return max(MIN_INTERVAL_DAYS, math.ceil(horizon / MAX_INTERVALS))


def risk_changes(cohorts: Cohorts, horizon: int, log_hazards: Array) -> Array:
    """Log hazard ratios against the baseline's prediction: outcomes by intervals by index dates.

    Each is from the codes recorded after the index date and before its interval begins.
    """
    step = interval_days(horizon)
    starts = np.arange(0, horizon, step)
    every = 1 + int(cohorts.follow_up_days.sum() / step) // MAX_TRAINING_INTERVALS
    sample = np.flatnonzero(cohorts.person % every == 0)
    is_followed = cohorts.follow_up_days[sample] > starts[:, None]
    interval, position = np.nonzero(is_followed)
    seen = _last_seen(cohorts.histories, cohorts.baseline.n_covariates, sample, starts)
    training = _as_baseline(sparse.vstack(list(seen), format="csr")[is_followed.ravel()])
    coefficients = [
        _fit(cohorts, training, sample[position], starts[interval], step, outcome, log_hazards)
        for outcome in range(len(cohorts.outcomes))
    ]

    changes = np.zeros((len(coefficients), len(starts), len(cohorts.person)), np.float16)
    for first in range(0, len(cohorts.person), ROWS_PER_CHUNK):
        rows = np.arange(first, min(first + ROWS_PER_CHUNK, len(cohorts.person)))
        seen = _last_seen(cohorts.histories, cohorts.baseline.n_covariates, rows, starts)
        for number, last_seen in enumerate(seen):
            flags = _as_baseline(last_seen).recency_flags(np.arange(len(rows)))
            design = DesignMatrix(np.empty((len(rows), 0)), flags, N_RECENCY_BINS)
            changes[:, number, rows] = [design.flag_effects(each) for each in coefficients]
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


def _last_seen(
    histories: Histories, n_covariates: int, rows: Array, starts: Array
) -> Iterator[sparse.csr_array]:
    """Yield `Baseline.last_seen` as of each of `starts`, for the codes since the index date."""
    parts = []
    for stream in (histories.diagnoses, histories.prescriptions):
        visits, n_visits = spans(stream.visit_offsets, histories.history[rows])
        row = np.repeat(np.arange(len(rows)), n_visits)
        day = stream.day[visits] - histories.day[rows][row]
        is_kept = (day > 0) & (day <= starts[-1])
        events, n_codes = spans(stream.code_offsets, visits[is_kept])
        parts.append([np.repeat(each[is_kept], n_codes) for each in (row, day)])
        parts[-1].append(stream.codes[events])
    row, day, code = (np.concatenate(column) for column in zip(*parts, strict=True))
    order = np.lexsort((day, code, row))
    row, day, code = row[order], day[order], code[order]
    is_repeated = np.append((row[1:] == row[:-1]) & (code[1:] == code[:-1]), False)[: len(day)]
    next_day = np.where(is_repeated, np.roll(day, -1), starts[-1] + 1)
    for start in starts:
        is_last = (day <= start) & (start < next_day)
        days_since = (start - day[is_last] + 1).astype(np.int16)
        yield sparse.csr_array(
            (days_since, (row[is_last], code[is_last])), shape=(len(rows), n_covariates)
        )


def _as_baseline(last_seen: sparse.csr_array) -> Baseline:
    return Baseline(np.empty((last_seen.shape[0], 0), np.float32), (), last_seen)
