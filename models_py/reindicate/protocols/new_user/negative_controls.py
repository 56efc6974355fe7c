"""Negative controls, estimated with a trial's weights."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from reindicate.estimators.arrays import Array
from reindicate.estimators.calibration import EmpiricalNull
from reindicate.estimators.rates import log_risk_ratios
from reindicate.propensity.cohorts import NO_EVENT, NOT_AT_RISK
from reindicate.protocols.trials.descriptions import Row
from reindicate.protocols.trials.weighting import Population

# With fewer events expected in an arm, a log ratio is far from normal.
MIN_EXPECTED_EVENTS = 5
MIN_CONTROLS = 5


@dataclass(frozen=True)
class Controls:
    log_ratios: Array
    """One for each of the study's controls, with NaN for those that this trial cannot use."""
    errors: Array

    @property
    def n_estimable(self) -> int:
        return int(np.isfinite(self.log_ratios).sum())

    @cached_property
    def null(self) -> EmpiricalNull | None:
        if self.n_estimable < MIN_CONTROLS:
            return None
        is_used = np.isfinite(self.log_ratios)
        return EmpiricalNull.fit(self.log_ratios[is_used], self.errors[is_used])


def estimate_controls(population: Population) -> Controls | None:
    cohorts = population.context.cohorts
    if not cohorts.negative_controls or not population.has_both_arms:
        return None
    horizon = population.context.study.design.follow_up_days
    event_day = _event_days(population)
    days = population.days_followed
    # Someone who had a control before their index date is never at risk of it.
    lost = days[event_day.row] - np.maximum(event_day.data, 0)
    events, time_lost = (
        _with_values(event_day, values) for values in (event_day.data > NO_EVENT, lost / horizon)
    )
    ratios = log_risk_ratios(
        events, days / horizon, time_lost, population.weights, population.clusters
    )
    is_estimable = _is_used(population) & (ratios.expected_events >= MIN_EXPECTED_EVENTS)
    return Controls(np.where(is_estimable, ratios.log_ratio, np.nan), ratios.standard_error)


def control_rows(population: Population, controls: Controls) -> list[Row]:
    event_day, clusters = _event_days(population), population.clusters
    had_before, events = (
        _with_values(event_day, is_so)
        for is_so in (event_day.data == NOT_AT_RISK, event_day.data > NO_EVENT)
    )
    users, comparators = (arm.astype(float) for arm in (population.is_user, ~population.is_user))
    n_index_dates = clusters.totals(comparators)
    barred = clusters.weighted_totals(had_before, comparators).tocoo()
    is_never_at_risk = barred.data == n_index_dates[barred.col]
    counts = {
        "n_users": users.sum() - users @ had_before,
        "events_users": users @ events,
        "n_comparators": comparators.sum() - comparators @ had_before,
        "n_comparators_people": np.count_nonzero(n_index_dates)
        - np.bincount(barred.row, is_never_at_risk, events.shape[1]),
        "events_comparators": comparators @ events,
        "events_comparators_people": np.diff(clusters.weighted_totals(events, comparators).indptr),
    }
    names, is_estimable = (
        population.context.cohorts.negative_controls,
        np.isfinite(controls.log_ratios),
    )
    return [
        {
            "negative_control": names[control],
            "is_estimable": bool(is_estimable[control]),
            **{column: int(values[control]) for column, values in counts.items()},
            "log_risk_ratio": controls.log_ratios[control],
            "standard_error": controls.errors[control] if is_estimable[control] else None,
        }
        for control in np.flatnonzero(_is_used(population)).tolist()
    ]


def _event_days(population: Population) -> sparse.coo_array:
    event_day = population.context.cohorts.control_event_day[population.rows].tocoo(copy=False)
    if population.context.study.design.is_on_treatment:
        days = population.days_followed[event_day.row]
        event_day.data[event_day.data > days] = NO_EVENT
        event_day.eliminate_zeros()
    return event_day


def _with_values(pattern: sparse.coo_array, values: Array) -> sparse.coo_array:
    kept = np.flatnonzero(values != 0)
    cells = pattern.row[kept], pattern.col[kept]
    return sparse.coo_array((values[kept].astype(float), cells), pattern.shape)


def _is_used(population: Population) -> Array:
    cohorts = population.context.cohorts
    outcome_ids = len(cohorts.outcomes) + np.arange(len(cohorts.negative_controls))
    return ~np.isin(outcome_ids, population.trial.exposure.excluded_controls)
