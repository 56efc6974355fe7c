"""Negative controls, estimated with a trial's weights, and the null that they imply."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from reindicate.estimators.calibration import EmpiricalNull
from reindicate.estimators.rates import log_risk_ratios
from reindicate.propensity.cohorts import NO_EVENT, NOT_AT_RISK
from reindicate.protocols.trials.weighting import Population

# With fewer events in an arm, a log ratio is far from normal.
MIN_EVENTS_PER_ARM = 5
MIN_CONTROLS_FOR_NULL = 5
MIN_CONTROLS_TO_DECIDE = 20


@dataclass(frozen=True)
class Controls:
    rows: list[dict[str, Any]]
    n_estimable: int = 0
    null: EmpiricalNull | None = None


def estimate_controls(population: Population) -> Controls:
    cohorts = population.context.cohorts
    if not cohorts.negative_controls or not population.has_both_arms:
        return Controls([])
    first = len(cohorts.outcomes)
    event_day = cohorts.event_day[population.rows, first:]
    is_event, is_at_risk = event_day > NO_EVENT, event_day != NOT_AT_RISK
    days = cohorts.follow_up_days[population.rows].astype(event_day.dtype)
    time = np.where(is_event, event_day, days[:, None] * is_at_risk) / np.float32(
        population.context.study.design.follow_up_days
    )
    log_ratios, errors = log_risk_ratios(is_event, time, population.weights, population.clusters)
    sizes, events = (
        np.array([flags[arm].sum(axis=0) for arm in population.weights.arms])
        for flags in (is_at_risk, is_event)
    )
    is_comparator = ~population.is_user[:, None]
    people_at_risk, people_with_event = (
        np.count_nonzero(population.clusters.totals(flags & is_comparator), axis=0)
        for flags in (is_at_risk, is_event)
    )
    is_used = ~np.isin(first + np.arange(len(errors)), population.trial.exposure.excluded_controls)
    is_estimable = is_used & (events.min(axis=0) >= MIN_EVENTS_PER_ARM) & (errors > 0)
    is_estimable &= np.isfinite(log_ratios)
    rows = [
        {
            "negative_control": cohorts.negative_controls[control],
            "is_estimable": bool(is_estimable[control]),
            "n_users": int(sizes[0, control]),
            "n_comparators": int(sizes[1, control]),
            "n_comparators_people": int(people_at_risk[control]),
            "events_users": int(events[0, control]),
            "events_comparators": int(events[1, control]),
            "events_comparators_people": int(people_with_event[control]),
            "log_risk_ratio": log_ratios[control],
            "standard_error": errors[control],
        }
        for control in np.flatnonzero(is_used).tolist()
    ]
    n_estimable = int(is_estimable.sum())
    if n_estimable < MIN_CONTROLS_FOR_NULL:
        return Controls(rows, n_estimable)
    return Controls(
        rows, n_estimable, EmpiricalNull.fit(log_ratios[is_estimable], errors[is_estimable])
    )
