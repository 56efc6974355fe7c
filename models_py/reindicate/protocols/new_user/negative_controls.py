"""Negative controls, estimated with a trial's weights."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from reindicate.estimators.arrays import Array
from reindicate.estimators.calibration import EmpiricalNull
from reindicate.estimators.rates import log_risk_ratios
from reindicate.propensity.cohorts import NO_EVENT, NOT_AT_RISK
from reindicate.protocols.trials.counts import counted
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
    event_day = sparse.csr_array(_event_days(population))
    days = population.days_followed
    # Someone who had a control before their index date is never at risk of it.
    lost = np.repeat(days, np.diff(event_day.indptr)) - np.maximum(event_day.data, 0)
    events, time_lost = (
        sparse.csr_array((values, event_day.indices, event_day.indptr), event_day.shape)
        for values in ((event_day.data > NO_EVENT).astype(float), lost / horizon)
    )
    ratios = log_risk_ratios(
        events, days / horizon, time_lost, population.weights, population.clusters
    )
    is_estimable = _is_used(population) & (ratios.expected_events >= MIN_EXPECTED_EVENTS)
    return Controls(np.where(is_estimable, ratios.log_ratio, np.nan), ratios.standard_error)


def control_rows(population: Population, controls: Controls) -> list[Row]:
    names, is_user = population.context.cohorts.negative_controls, population.is_user
    event_days, rows = _event_days(population).T.copy(), []
    for control in np.flatnonzero(_is_used(population)).tolist():
        is_at_risk, is_event = event_days[control] != NOT_AT_RISK, event_days[control] > NO_EVENT
        is_estimable = bool(np.isfinite(controls.log_ratios[control]))
        rows.append(
            {
                "negative_control": names[control],
                "is_estimable": is_estimable,
                "n_users": int((is_at_risk & is_user).sum()),
                "events_users": int((is_event & is_user).sum()),
                **counted("n_comparators", population.people[is_at_risk & ~is_user]),
                **counted("events_comparators", population.people[is_event & ~is_user]),
                "log_risk_ratio": controls.log_ratios[control],
                "standard_error": controls.errors[control] if is_estimable else None,
            }
        )
    return rows


def _event_days(population: Population) -> Array:
    cohorts = population.context.cohorts
    event_day = cohorts.event_day[population.rows, len(cohorts.outcomes) :]
    if population.context.study.design.is_on_treatment:
        event_day[event_day > population.days_followed[:, None]] = NO_EVENT
    return event_day


def _is_used(population: Population) -> Array:
    cohorts = population.context.cohorts
    outcome_ids = len(cohorts.outcomes) + np.arange(len(cohorts.negative_controls))
    return ~np.isin(outcome_ids, population.trial.exposure.excluded_controls)
