"""Ratios of many rare outcomes at once, from weighted incidence rates."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from reindicate.estimators.arrays import Array, Clusters
from reindicate.estimators.weights import Weights


class RateRatios(NamedTuple):
    """One value for each outcome."""

    log_ratio: Array
    standard_error: Array
    expected_events: Array
    """In the arm that expects fewer, if the two arms shared one rate."""


def log_risk_ratios(
    events: sparse.sparray,
    time: Array,
    time_lost: sparse.sparray,
    weights: Weights,
    clusters: Clusters,
) -> RateRatios:
    """Compare the arms' risks at time 1, taking each arm's hazard as constant.

    `events` is rows by outcomes. A row is at risk of an outcome for its `time`, less its
    `time_lost` to that outcome.

    The errors come from expected events, and each arm is given half an event. Errors from the
    events observed would give most weight to the outcomes in which users were unlucky.
    """
    counts, exposures = [], []
    with np.errstate(divide="ignore", invalid="ignore"):
        for share in weights.shares:
            weighted_time = share.dot(time) - share @ time_lost
            by_person = clusters.weighted_totals(events, share)
            # One event stands for this much weight. With none seen, it is the arm's usual weight.
            usual = np.square(share).dot(time) / share.dot(time)
            total, squares = by_person.sum(axis=1), by_person.power(2).sum(axis=1)
            event_weight = (squares + usual**2) / (total + usual)
            counts.append(total / event_weight)
            exposures.append(np.maximum(weighted_time, 0) / event_weight)
        count, exposure = np.array(counts), np.array(exposures)
        rate = count.sum(axis=0) / exposure.sum(axis=0)
        expected = rate * exposure
        risk = -np.expm1(-(count + 0.5) / exposure)
        # A ratio of risks varies less than the ratio of rates behind it, by this factor.
        damping = rate / np.expm1(rate)
        error = damping * np.sqrt((1 / expected).sum(axis=0))
        return RateRatios(np.log(risk[0] / risk[1]), error, np.nan_to_num(expected.min(axis=0)))
