"""One emulated trial of one outcome: its population, its status and its risks."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from reindicate.estimators.arrays import Array
from reindicate.estimators.contrasts import Estimate
from reindicate.estimators.cox import hazard_ratio
from reindicate.estimators.survival import FollowUp
from reindicate.propensity.cohorts import NOT_AT_RISK
from reindicate.propensity.follow_up_risk import interval_days
from reindicate.protocols.new_user.on_treatment import on_treatment_weights
from reindicate.protocols.trials.balance import Balance
from reindicate.protocols.trials.descriptions import Row
from reindicate.protocols.trials.diagnostics import Status, diagnose, why_an_arm_is_empty
from reindicate.protocols.trials.risks import Risks, arm_counts
from reindicate.protocols.trials.weighting import Population
from reindicate.runners import unshared_property


def without_comparators(whole: Population, left_out: Collection[int]) -> Population:
    """Leave these exposures out of the pool, unless no comparator would remain."""
    exposure = whole.context.cohorts.exposure[whole.rows]
    is_kept = whole.is_user | ~np.isin(exposure, list(left_out))
    if is_kept.sum() == whole.is_user.sum():
        return whole
    return replace(whole.where(is_kept), left_out=tuple(left_out))


def outcome_balance(shared: Population, outcome: int) -> Balance:
    """An outcome's own population, which gets weights of its own if the shared ones fail it."""
    event_day = shared.context.cohorts.event_day[shared.rows, outcome]
    population = shared.where(event_day != NOT_AT_RISK)
    balance = Balance(population, outcome)
    if population is not shared and population.has_both_arms and balance.unbalanced_covariate:
        return Balance(population.refitted(), outcome)
    return balance


@dataclass(frozen=True)
class Emulation:
    balance: Balance
    n_curve_points: int = 1
    event_day: Array | None = None
    """Each index date's event day, to be used in place of the outcome's own."""

    @property
    def population(self) -> Population:
        return self.balance.population

    @unshared_property
    def intention_to_treat(self) -> FollowUp:
        cohorts, rows = self.population.context.cohorts, self.population.rows
        own = cohorts.event_day[:, self.balance.outcome]
        return cohorts.follow_up(rows, (own if self.event_day is None else self.event_day)[rows])

    @unshared_property
    def follow_up(self) -> FollowUp:
        return self.as_designed(self.intention_to_treat)

    def as_designed(self, whole: FollowUp) -> FollowUp:
        """Any endpoint's follow-up, cut short and weighted if the study follows on treatment."""
        design = self.population.context.study.design
        if not design.is_on_treatment:
            return whole
        return replace(
            whole.censored_at(self.population.days_on_treatment),
            censoring_weights=self._censoring_weights,
            interval_days=interval_days(design.follow_up_days),
        )

    @unshared_property
    def _censoring_weights(self) -> Array:
        return on_treatment_weights(self.population, self.balance.outcome, self.intention_to_treat)

    @unshared_property
    def risks(self) -> Risks:
        outcome = (self.balance.outcome,)
        return Risks(self.population, self.follow_up, outcome, n_days=self.n_curve_points)

    @unshared_property
    def hazard_ratio(self) -> Estimate:
        return hazard_ratio(self.follow_up, self.population.weights, self.population.clusters)

    @unshared_property
    def status(self) -> Status:
        if not self.population.has_both_arms:
            return why_an_arm_is_empty(self.population)
        return diagnose(self.balance, self.follow_up)

    def summary(self) -> Row:
        """The status, counts and risk difference."""
        if self.population.has_both_arms:
            return {"status": self.status.name} | self.risks.columns()
        return {"status": self.status.name} | arm_counts(self.population, self.follow_up)
