"""A trial's propensity: a ridge regression on a model's predictions and the covariates."""

from dataclasses import dataclass, replace

import numpy as np

from reindicate.estimators.arrays import Array, Clusters
from reindicate.estimators.ridge import (
    GRADIENT_TOLERANCE,
    DesignMatrix,
    RidgeFit,
    fit_ridge,
    logistic_loss,
)
from reindicate.estimators.weights import Weights, effective_size, propensity_weights
from reindicate.propensity import FittedModels
from reindicate.propensity.baseline import N_RECENCY_BINS
from reindicate.propensity.cohorts import NOT_AT_RISK, Cohorts, Trial
from reindicate.propensity.model import PropensityModel
from reindicate.propensity.paper_balance import USER_SHARE
from reindicate.protocols.trials.arm_flags import ArmFlags
from reindicate.runners import unshared_property
from reindicate.study import Study

# If this share of its users start another ingredient with it, a drug's own effect cannot be told.
MAX_SHARE_STARTED_TOGETHER = 0.95


@dataclass(frozen=True)
class TrialContext:
    """What all of one model's trials share."""

    cohorts: Cohorts
    study: Study
    model_name: str
    model: PropensityModel
    ridge_tolerance: float = GRADIENT_TOLERANCE


Contexts = dict[str, TrialContext]


def trial_contexts(
    cohorts: Cohorts,
    fitted: FittedModels,
    study: Study,
    ridge_tolerance: float = GRADIENT_TOLERANCE,
) -> Contexts:
    return {
        name: TrialContext(cohorts, study, name, fitted.models[name], ridge_tolerance)
        for name in study.analysis.propensity
        if cohorts.trials
    }


@dataclass(frozen=True)
class Population:
    """Members of a trial, with their propensities."""

    context: TrialContext
    trial: Trial
    positions: Array
    """Which of the trial's members these are."""
    flags: ArmFlags
    logit: Array
    weights: Weights
    started_with: str | None
    """An ingredient that nearly all of the trial's users also fill on their index day."""
    fit: RidgeFit | None = None
    left_out: tuple[int, ...] = ()
    """The exposures that the audit took out of the pool."""

    @unshared_property
    def rows(self) -> Array:
        rows = self.context.cohorts.member_rows[self.trial.members][self.positions]
        return rows.astype(np.intp)

    @unshared_property
    def days_on_treatment(self) -> Array:
        days = self.context.cohorts.member_days_on_treatment[self.trial.members]
        return days[self.positions].astype(np.int32)

    @unshared_property
    def days_followed(self) -> Array:
        """How long the study's primary analysis follows each member, events aside."""
        days = self.context.cohorts.follow_up_days[self.rows]
        is_on_treatment = self.context.study.design.is_on_treatment
        return np.minimum(days, self.days_on_treatment) if is_on_treatment else days

    @property
    def is_user(self) -> Array:
        return self.weights.is_user

    @property
    def has_both_arms(self) -> bool:
        return 0 < self.is_user.sum() < len(self.is_user)

    @unshared_property
    def people(self) -> Array:
        return self.context.cohorts.person[self.rows]

    @unshared_property
    def clusters(self) -> Clusters:
        return Clusters(self.people)

    @unshared_property
    def person_weights(self) -> tuple[Array, Array]:
        """Each person's total weight as a user, and as a comparator."""
        as_user = self.weights.arm * self.is_user
        return self.clusters.totals(as_user), self.clusters.totals(self.weights.arm - as_user)

    @unshared_property
    def effective_sizes(self) -> Array:
        return np.array([effective_size(weights) for weights in self.person_weights])

    def where(self, is_kept: Array) -> "Population":
        """A subset with the weights that it has here."""
        if is_kept.all():
            return self
        kept = np.flatnonzero(is_kept)
        return replace(
            self,
            positions=self.positions[kept],
            logit=self.logit[kept],
            weights=self.weights.take(kept),
        )

    def refitted(self) -> "Population":
        """The same members, with a propensity fitted to exactly them."""
        if not self.has_both_arms:
            return self
        cohorts, model, fit = self.context.cohorts, self.context.model, None
        members = self.trial.members.start + self.positions
        if not model.is_refined_by_trial:
            logit = model.member_logits[members]
        else:
            dense = model.dense_predictors(cohorts, members)
            design = DesignMatrix(dense, cohorts.baseline.recency_flags(self.rows), N_RECENCY_BINS)
            loss, tolerance = logistic_loss(self.is_user), self.context.ridge_tolerance
            penalty = model.penalty(cohorts)
            penalty[self.trial.exposure.ingredient_covariates] = np.inf
            fit = fit_ridge(design, loss, penalty, self.fit, tolerance)
            logit = fit.predict(design)
        if not np.isfinite(logit).all():
            raise FloatingPointError("the propensity model diverged")
        weights = propensity_weights(logit, self.is_user, self.context.study.estimand, USER_SHARE)
        flags = ArmFlags(cohorts, self.trial, self.positions)
        return replace(self, flags=flags, logit=logit, weights=weights, fit=fit)


def trial_population(context: TrialContext, trial: Trial) -> Population:
    """All of a trial's members, not yet weighted."""
    cohorts = context.cohorts
    rows, is_user = cohorts.member_rows[trial.members], cohorts.member_is_user[trial.members]
    positions = np.arange(len(rows))
    return Population(
        context,
        trial,
        positions,
        ArmFlags(cohorts, trial, positions),
        np.zeros(len(rows)),
        Weights.equal(is_user),
        _started_with(cohorts, rows[is_user], rows[~is_user]),
    )


def _started_with(cohorts: Cohorts, users: Array, comparators: Array) -> str | None:
    """A background drug that most comparators fill on their index day too is no partner."""
    seen = cohorts.baseline.last_seen(users)
    on_index_day = np.bincount(seen.indices[seen.data == 1], minlength=seen.shape[1])
    on_index_day *= (cohorts.covariates["domain"] == "ingredient").to_numpy()
    for drug in np.flatnonzero(on_index_day >= MAX_SHARE_STARTED_TOGETHER * max(len(users), 1)):
        n_comparators = (cohorts.baseline.last_seen(comparators)[:, [drug]].data == 1).sum()
        if 2 * n_comparators <= len(comparators):
            return cohorts.covariates["name"][int(drug)]
    return None


def weighted_population(whole: Population) -> Population:
    """One set of weights for all outcomes, fitted to everyone who is at risk of any of them."""
    cohorts = whole.context.cohorts
    event_day = cohorts.event_day[whole.rows, : len(cohorts.outcomes)]
    return whole.where((event_day != NOT_AT_RISK).any(axis=1)).refitted()
