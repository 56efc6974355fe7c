"""Analyses beside the main one: death, loss, the other follow-up, a lag, and subgroups."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from reindicate.estimators.arrays import Array
from reindicate.estimators.survival import CENSORED, COMPETING, EVENT, FollowUp
from reindicate.propensity.baseline import AGE_AND_SEX
from reindicate.propensity.cohorts import NOT_AT_RISK, FollowUpEnd
from reindicate.propensity.training_data import Endpoint
from reindicate.protocols.new_user.emulation import Emulation
from reindicate.protocols.trials.balance import Balance
from reindicate.protocols.trials.descriptions import Row
from reindicate.protocols.trials.diagnostics import NO_COMPARATORS, diagnose
from reindicate.protocols.trials.risks import Risks, arm_counts


def death_risks(emulation: Emulation) -> dict[str, Risks]:
    """Death, and outcome or death. There are none where the source records no deaths."""
    population, follow_up = emulation.population, emulation.follow_up
    cohorts, rows = population.context.cohorts, population.rows
    died = cohorts.follow_up_end[rows] == FollowUpEnd.DEATH
    if not died.any():
        return {}
    death = emulation.as_designed(FollowUp(cohorts.follow_up_days[rows], died * EVENT))
    either = replace(follow_up, ending=np.where(follow_up.ending == CENSORED, CENSORED, EVENT))
    return {
        "death": Risks(population, death, (Endpoint.DEATH,)),
        "outcome_or_death": Risks(population, either, (emulation.balance.outcome, Endpoint.DEATH)),
    }


def secondary_analyses(emulation: Emulation) -> dict[str, Callable[[], Row]]:
    """Each gives its row when called, so that one can fail without the others."""
    population, balance = emulation.population, emulation.balance
    cohorts, rows, outcome = population.context.cohorts, population.rows, balance.outcome
    end = cohorts.follow_up_end[rows]
    ending = np.where(end == FollowUpEnd.DISENROLLED, EVENT, (end == FollowUpEnd.DEATH) * COMPETING)
    lost = Risks(
        population, FollowUp(cohorts.follow_up_days[rows], ending), (Endpoint.DISENROLMENT,)
    )
    whole = emulation.intention_to_treat
    if population.context.study.design.is_on_treatment:
        other_name, other = "intention_to_treat", Risks(population, whole, (outcome,))
    else:
        on_drug = whole.censored_at(population.days_on_treatment)
        other_name, other = "per_protocol", Risks(population, on_drug, (outcome,), True)
    # Early events often reflect why the drug was started, so the lag leaves those people out.
    is_past_lag = cohorts.lagged_event_day[rows, outcome] != NOT_AT_RISK
    return {
        "loss_of_enrolment": lambda: secondary_row(balance, lost),
        other_name: lambda: secondary_row(balance, other),
        "lagged": lambda: _subset_row(emulation, is_past_lag),
    }


def secondary_row(balance: Balance, risks: Risks) -> Row:
    return {"status": diagnose(balance, risks.follow_up).name} | risks.columns()


def subgroup_rows(emulation: Emulation) -> Iterator[Row]:
    population = emulation.population
    cohorts = population.context.cohorts
    age, female = cohorts.baseline.numbers_of(population.rows, AGE_AND_SEX).T
    starts = sorted(set(population.context.study.analysis.age_bands))
    bands = [f"under {starts[0]}"] if starts else []
    bands += [f"{start} to {stop - 1}" for start, stop in pairwise(starts)]
    bands += [f"{start} and over" for start in starts[-1:]]
    band = np.searchsorted(starts, age, side="right")
    dimensions = {
        "sex": (["male", "unknown", "female"], np.rint(2 * female)),
        "age": (bands, band),
    }
    for dimension, (names, subgroup) in dimensions.items():
        for number, name in enumerate(names):
            if (is_member := subgroup == number).any():
                yield {"dimension": dimension, "subgroup": name} | _subset_row(emulation, is_member)


def _subset_row(emulation: Emulation, is_kept: Array) -> Row:
    subset, outcome = emulation.population.where(is_kept), emulation.balance.outcome
    follow_up = emulation.follow_up.take(np.flatnonzero(is_kept))
    if not subset.has_both_arms:
        return {"status": NO_COMPARATORS.name} | arm_counts(subset, follow_up)
    return secondary_row(Balance(subset, outcome), Risks(subset, follow_up, (outcome,)))
