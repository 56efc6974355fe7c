"""Undo censoring that is related to the outcome: by strata, and by weights that change in time."""

from collections.abc import Iterable

import numpy as np

from reindicate.estimators.arrays import Array
from reindicate.estimators.survival import CENSORED, FollowUp

# Bands of predicted outcome risk by bands of predicted censoring, finest first.
GRIDS = ((12, 2), (6, 2), (3, 2), (3, 1))
N_RANKS = 12
RANKING_SAMPLE = 5000
# Fewer people followed to the end would let one of them carry a stratum's curve.
MIN_COMPLETE = 30
# A little bias is accepted so that one person who was all but sure to stop cannot carry an arm.
MAX_CENSORING_WEIGHT = 20.0
SLOPE_PENALTY = 1.0
MAX_NEWTON_STEPS = 25


def rank_scores(scores: Array) -> Array:
    """Cut scores into N_RANKS equally filled ranks."""
    sample = np.sort(scores[:: 1 + len(scores) // RANKING_SAMPLE])
    edges = sample[np.arange(1, N_RANKS) * len(sample) // N_RANKS]
    return (scores > edges[:, None]).sum(axis=0, dtype=np.int8)


def censoring_strata(
    is_user: Array, follow_up: FollowUp, horizon: int, risk_rank: Array, censoring_rank: Array
) -> Array:
    """Split each arm by the finest grid whose every filled cell has enough people at the end."""
    cell = (is_user * N_RANKS + risk_rank.astype(np.intp)) * N_RANKS + censoring_rank
    n_cells = N_RANKS * N_RANKS
    reached_end = follow_up.day >= horizon
    lost = ~reached_end & (follow_up.ending == CENSORED)
    n_reached = np.bincount(cell, reached_end, 2 * n_cells).reshape(2, n_cells)
    n_lost = np.bincount(cell, lost, 2 * n_cells).reshape(2, n_cells)
    risk, censoring = np.divmod(np.arange(n_cells), N_RANKS)

    stratum_of_cell = np.zeros((2, n_cells), np.intp)
    for arm in (0, 1):
        for n_risk, n_censoring in GRIDS:
            grid = risk * n_risk // N_RANKS * n_censoring + censoring * n_censoring // N_RANKS
            needs_weights = np.bincount(grid, n_lost[arm]) > 0
            if np.all(np.bincount(grid, n_reached[arm])[needs_weights] >= MIN_COMPLETE):
                stratum_of_cell[arm] = grid
                break
    stratum_of_cell[1] += stratum_of_cell[0].max() + 1
    return stratum_of_cell.ravel()[cell]


def censoring_weights(
    days: Array, is_censored: Array, interval_days: int, predictors: Iterable[Array]
) -> Array:
    """Stabilised inverse probabilities of staying uncensored in one arm, as intervals by rows.

    `predictors` yields, for each interval, what is known of every row when it begins. The hazard
    of being censored is proportional in them, with a level of its own in each interval, since
    people stop on the days that their supplies end.
    """
    intervals = []
    for number, known in enumerate(predictors):
        start = number * interval_days
        rows = np.flatnonzero(days > start)
        time = np.minimum(days[rows] - start, interval_days) / interval_days
        ends_here = is_censored[rows] & (days[rows] <= start + interval_days)
        intervals.append((rows, time, ends_here, known[rows].astype(np.float64)))

    def hazard_ratios(slopes: Array, time: Array, known: Array) -> Array:
        """Against the interval's average."""
        ratios = np.exp(known @ slopes)
        return ratios * time.sum() / (ratios @ time)

    slopes = np.zeros(intervals[0][3].shape[1])
    for _ in range(MAX_NEWTON_STEPS):
        score, information = -SLOPE_PENALTY * slopes, SLOPE_PENALTY * np.eye(len(slopes))
        for _, time, ends_here, known in intervals:
            if ends_here.any():
                share = hazard_ratios(slopes, time, known) * time / time.sum()
                centred = known - share @ known
                score += centred[ends_here].sum(axis=0)
                information += ends_here.sum() * (centred.T * share) @ centred
        step = np.linalg.solve(information, score)
        slopes += step / max(np.abs(step).max(), 1)
        if step @ score < 0.01:
            break

    excess, log_weights = np.zeros(len(days)), np.zeros((len(intervals), len(days)))
    for number, (rows, time, ends_here, known) in enumerate(intervals):
        log_weights[number] = excess
        if ends_here.any():
            added = (hazard_ratios(slopes, time, known) - 1) * ends_here.sum() / time.sum()
            log_weights[number, rows] += added / 2
            excess[rows] += added
    return np.exp(np.minimum(log_weights, np.log(MAX_CENSORING_WEIGHT)))
