"""Counts and power per trial, before any model is trained and without comparing the arms."""

import math

import numpy as np
import polars as pl

from reindicate.estimators.arrays import Array
from reindicate.estimators.sensitivity import minimum_detectable_difference
from reindicate.estimators.survival import CENSORED, EVENT, FollowUp, pseudo_values
from reindicate.propensity.cohorts import NOT_AT_RISK, Cohorts
from reindicate.protocols.trials.counts import counted
from reindicate.protocols.trials.diagnostics import has_short_follow_up
from reindicate.study import Study
from reindicate.warehouse.stored import result_frame


def feasibility(cohorts: Cohorts, study: Study) -> pl.DataFrame:
    """Weighting will cost some of this power."""
    horizon = study.design.follow_up_days
    rows: list[dict[str, object]] = []
    for trial in cohorts.trials:
        if trial.role != "reported":
            continue
        members = cohorts.member_rows[trial.members]
        for number, outcome in enumerate(cohorts.outcomes):
            event_day = cohorts.event_day[members, number]
            is_at_risk = event_day != NOT_AT_RISK
            is_user = cohorts.member_is_user[trial.members][is_at_risk]
            follow_up = cohorts.follow_up(members[is_at_risk], event_day[is_at_risk])
            if study.design.is_on_treatment:
                days_on_treatment = cohorts.member_days_on_treatment[trial.members]
                follow_up = follow_up.censored_at(days_on_treatment[is_at_risk])
            is_short = has_short_follow_up(follow_up, is_user, horizon)
            people = cohorts.person[members[is_at_risk]]
            is_censored = (follow_up.ending == CENSORED) & (follow_up.day < horizon)
            rows.append(
                trial.exposure.key
                | {
                    "outcome": outcome,
                    "comparator": trial.comparator,
                    "n_users": int(is_user.sum()),
                    **counted("n_comparators", people[~is_user]),
                    **counted("n_events", people[follow_up.ending == EVENT]),
                    **counted("n_censored", people[is_censored]),
                    "has_short_follow_up": is_short,
                    "minimum_detectable_risk_difference": (
                        None if is_short else _detectable(follow_up, is_user, horizon)
                    ),
                }
            )
    return result_frame("feasibility", rows)


def _detectable(follow_up: FollowUp, is_user: Array, horizon: int) -> float:
    """At the risk of both arms together, with the arms shrunk by what censoring costs."""
    if not 0 < (follow_up.ending == EVENT).sum() < len(is_user):
        return math.nan
    everyone = np.ones(len(is_user))
    observed = pseudo_values(follow_up, everyone, np.zeros_like(is_user), np.array([horizon]))
    risk = float(observed.mean())
    kept = risk * (1 - risk) / max(float(observed.var()), np.finfo(float).tiny)
    return minimum_detectable_difference(risk, kept * is_user.sum(), kept * (~is_user).sum())
