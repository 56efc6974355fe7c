"""Doubly robust risks of one endpoint in one population."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from reindicate.estimators.arrays import Array
from reindicate.estimators.censoring import censoring_strata, rank_scores
from reindicate.estimators.contrasts import Contrast, Estimate
from reindicate.estimators.means import ArmMean, arm_means, regress_by_arm
from reindicate.estimators.survival import EVENT, FollowUp, pseudo_values
from reindicate.estimators.weights import Weights
from reindicate.propensity.training_data import Endpoint
from reindicate.protocols.trials.balance import predicted_risk
from reindicate.protocols.trials.counts import counted
from reindicate.protocols.trials.weighting import Population
from reindicate.runners import unshared_property

DAYS_PER_YEAR = 365.25


@dataclass(frozen=True)
class Risks:
    population: Population
    follow_up: FollowUp
    predicted: tuple[int, ...]
    """The endpoints whose predicted risks explain this one, the closest first."""
    ends_at_stopping: bool = False
    """Follow-up that has censoring weights always does."""
    n_days: int = 1
    """Evenly spaced days to estimate at. The last is the horizon."""

    @property
    def days(self) -> Array:
        horizon = self.population.context.study.design.follow_up_days
        return np.unique(np.ceil(np.arange(1, self.n_days + 1) * horizon / self.n_days)).astype(int)

    @unshared_property
    def means(self) -> tuple[ArmMean, ArmMean]:
        population, weights = self.population, self.population.weights
        risks = [predicted_risk(population, endpoint) for endpoint in self.predicted]
        ends_at_stopping = self.ends_at_stopping or self.follow_up.censoring_weights is not None
        censored_by = Endpoint.STOPPING if ends_at_stopping else Endpoint.DISENROLMENT
        censoring = population.context.model.log_hazards[censored_by][population.rows]
        strata = censoring_strata(
            weights.is_user,
            self.follow_up,
            self.days[-1],
            rank_scores(risks[0]),
            rank_scores(censoring),
        )
        observed = pseudo_values(self.follow_up, weights.arm, strata, self.days)
        predictors = np.vstack([*risks, np.square(risks[0]), self._other_predictors().T]).T
        return arm_means(observed, weights, regress_by_arm(observed, weights, predictors))

    @unshared_property
    def contrast(self) -> Contrast:
        return Contrast.of(self.means, self.population.clusters)

    @unshared_property
    def difference(self) -> Estimate:
        return self.contrast.risk_difference()

    def columns(self) -> dict[str, Any]:
        counts = arm_counts(self.population, self.follow_up)
        return counts | risk_columns(self.contrast, self.difference)

    def plain_difference(self, is_weighted: bool) -> float:
        """The difference of the arms' Aalen-Johansen risks, with no outcome model."""
        follow_up, weights = self.follow_up, self.population.weights
        if not is_weighted:
            follow_up = FollowUp(follow_up.day, follow_up.ending)
            weights = Weights.equal(weights.is_user)
        observed = pseudo_values(follow_up, weights.arm, weights.is_user, self.days[-1:])
        users, comparators = arm_means(observed, weights)
        return float(users.value[0] - comparators.value[0])

    def _other_predictors(self) -> Array:
        context = self.population.context
        first = slice(context.model.n_outcome_predictors)
        return context.cohorts.baseline.standardised(self.population.rows, first)


def risk_columns(contrast: Contrast, difference: Estimate) -> dict[str, Any]:
    return {
        "risk_users": contrast.users.value,
        "risk_comparators": contrast.comparators.value,
        "risk_difference": difference.value,
        "standard_error": difference.standard_error,
        "ci_lower": difference.ci_lower,
        "ci_upper": difference.ci_upper,
        "p_value": difference.p_value,
    }


def arm_counts(population: Population, follow_up: FollowUp) -> dict[str, Any]:
    (users, comparators), is_event = population.weights.arms, follow_up.ending == EVENT
    people = population.people[comparators]
    return {
        "n_users": len(users),
        "events_users": int(np.count_nonzero(is_event[users])),
        "person_years_users": float(follow_up.day[users].sum() / DAYS_PER_YEAR),
        **counted("n_comparators", people),
        **counted("events_comparators", people.compress(is_event[comparators])),
        "person_years_comparators": float(follow_up.day[comparators].sum() / DAYS_PER_YEAR),
    }
