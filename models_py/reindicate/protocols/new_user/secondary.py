"""Analyses beside the main one: death, loss, per protocol, a lag, and subgroups."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np

from reindicate.estimators.arrays import Array
from reindicate.estimators.survival import CENSORED, COMPETING, EVENT, FollowUp
from reindicate.propensity.baseline import AGE_AND_SEX
from reindicate.propensity.cohorts import NOT_AT_RISK, FollowUpEnd
from reindicate.propensity.training_data import Endpoint
from reindicate.protocols.trials.balance import Balance
from reindicate.protocols.trials.diagnostics import NO_COMPARATORS, diagnose
from reindicate.protocols.trials.risks import Risks, arm_counts
from reindicate.protocols.trials.weighting import Population


def secondary_risks(balance: Balance, follow_up: FollowUp) -> dict[str, Risks]:
    """Other endpoints of the same population. Death appears only if the source records it."""
    population, outcome = balance.population, balance.outcome
    cohorts, rows = population.context.cohorts, population.rows
    days, end = cohorts.follow_up_days[rows], cohorts.follow_up_end[rows]
    died = end == FollowUpEnd.DEATH
    lost = FollowUp(days, np.where(end == FollowUpEnd.DISENROLLED, EVENT, died * COMPETING))
    on_protocol = follow_up.censored_at(cohorts.protocol_days[rows])
    risks = {
        "loss_of_enrolment": Risks(population, lost, (Endpoint.DISENROLMENT,)),
        "per_protocol": Risks(population, on_protocol, (outcome,), Endpoint.STOPPING),
    }
    if died.any():
        either = FollowUp(follow_up.day, np.where(follow_up.ending == CENSORED, CENSORED, EVENT))
        risks["death"] = Risks(population, FollowUp(days, died * EVENT), (Endpoint.DEATH,))
        risks["outcome_or_death"] = Risks(population, either, (outcome, Endpoint.DEATH))
    return risks


def lagged_row(population: Population, outcome: int) -> dict[str, Any]:
    """Early events often reflect why the drug was started, so here they do not count."""
    event_day = population.context.cohorts.lagged_event_day[population.rows, outcome]
    return {"analysis": "lagged"} | _subset_row(
        population, outcome, event_day, event_day != NOT_AT_RISK
    )


def subgroup_rows(population: Population, outcome: int) -> Iterator[dict[str, Any]]:
    cohorts = population.context.cohorts
    age, female = cohorts.baseline.numbers[population.rows, AGE_AND_SEX].T
    starts = sorted(set(population.context.study.analysis.age_bands))
    bands = [f"under {starts[0]}"] if starts else []
    bands += [f"{start} to {stop - 1}" for start, stop in pairwise(starts)]
    bands += [f"{start} and over" for start in starts[-1:]]
    band = np.searchsorted(starts, age, side="right")
    dimensions = {
        "sex": (["male", "unknown", "female"], np.rint(2 * female)),
        "age": (bands, band),
    }
    event_day = cohorts.event_day[population.rows, outcome]
    for dimension, (names, subgroup) in dimensions.items():
        for number, name in enumerate(names):
            if (is_member := subgroup == number).any():
                row = _subset_row(population, outcome, event_day, is_member)
                yield {"dimension": dimension, "subgroup": name} | row


def _subset_row(
    population: Population, outcome: int, event_day: Array, is_kept: Array
) -> dict[str, Any]:
    subset = population.where(is_kept)
    follow_up = population.context.cohorts.follow_up(subset.rows, event_day[is_kept])
    if not subset.has_both_arms:
        return {"status": NO_COMPARATORS.name} | arm_counts(subset, follow_up)
    status = diagnose(Balance(subset, outcome), follow_up)
    return {"status": status.name} | Risks(subset, follow_up, (outcome,)).columns()
