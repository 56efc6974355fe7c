"""Analyses beside the main one: death, loss, per protocol, a lag, and subgroups."""

from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np

from reindicate.estimators.arrays import Array
from reindicate.estimators.survival import CENSORED, COMPETING, EVENT, FollowUp
from reindicate.propensity.baseline import AGE_AND_SEX
from reindicate.propensity.cohorts import NOT_AT_RISK, FollowUpEnd
from reindicate.propensity.training_data import Endpoint
from reindicate.protocols.trials.balance import Balance
from reindicate.protocols.trials.descriptions import Row
from reindicate.protocols.trials.diagnostics import NO_COMPARATORS, diagnose
from reindicate.protocols.trials.risks import Risks, arm_counts
from reindicate.protocols.trials.weighting import Population


def death_risks(balance: Balance, follow_up: FollowUp) -> dict[str, Risks]:
    """Death, and outcome or death. There are none where the source records no deaths."""
    population = balance.population
    cohorts, rows = population.context.cohorts, population.rows
    died = cohorts.follow_up_end[rows] == FollowUpEnd.DEATH
    if not died.any():
        return {}
    death = FollowUp(cohorts.follow_up_days[rows], died * EVENT)
    either = FollowUp(follow_up.day, np.where(follow_up.ending == CENSORED, CENSORED, EVENT))
    return {
        "death": Risks(population, death, (Endpoint.DEATH,)),
        "outcome_or_death": Risks(population, either, (balance.outcome, Endpoint.DEATH)),
    }


def secondary_analyses(balance: Balance, follow_up: FollowUp) -> dict[str, Callable[[], Row]]:
    """Each gives its row when called, so that one can fail without the others."""
    population, outcome = balance.population, balance.outcome
    cohorts, rows = population.context.cohorts, population.rows
    end = cohorts.follow_up_end[rows]
    ending = np.where(end == FollowUpEnd.DISENROLLED, EVENT, (end == FollowUpEnd.DEATH) * COMPETING)
    lost = Risks(
        population, FollowUp(cohorts.follow_up_days[rows], ending), (Endpoint.DISENROLMENT,)
    )
    on_drug = follow_up.censored_at(cohorts.protocol_days[rows])
    lagged_day = cohorts.lagged_event_day[rows, outcome]
    return {
        "loss_of_enrolment": lambda: secondary_row(balance, lost),
        "per_protocol": lambda: secondary_row(
            balance, Risks(population, on_drug, (outcome,), Endpoint.STOPPING)
        ),
        # Early events often reflect why the drug was started, so here they do not count.
        "lagged": lambda: _subset_row(population, outcome, lagged_day, lagged_day != NOT_AT_RISK),
    }


def secondary_row(balance: Balance, risks: Risks) -> Row:
    return {"status": diagnose(balance, risks.follow_up).name} | risks.columns()


def subgroup_rows(population: Population, outcome: int) -> Iterator[Row]:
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


def _subset_row(population: Population, outcome: int, event_day: Array, is_kept: Array) -> Row:
    subset = population.where(is_kept)
    follow_up = population.context.cohorts.follow_up(subset.rows, event_day[is_kept])
    if not subset.has_both_arms:
        return {"status": NO_COMPARATORS.name} | arm_counts(subset, follow_up)
    return secondary_row(Balance(subset, outcome), Risks(subset, follow_up, (outcome,)))
