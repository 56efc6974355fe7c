"""A trial's propensity: a ridge regression on the network's scores and the covariates."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from reindicate.estimators.arrays import Array, Clusters
from reindicate.estimators.ridge import (
    GRADIENT_TOLERANCE,
    Design,
    RidgeFit,
    fit_ridge,
    logistic_loss,
)
from reindicate.estimators.weights import Weights, effective_size, propensity_weights
from reindicate.propensity.baseline import AGE_AND_SEX, N_RECENCY_BINS
from reindicate.propensity.risk_factors import lightened
from reindicate.protocols.new_user.cohorts import Cohorts, Trial
from reindicate.protocols.new_user.scores import ModelScores
from reindicate.study import Study

# The paper's proportion of one user to three comparators, which `ate` and `overlap` target.
USER_SHARE = 0.25
# Prior precisions. After the network, a covariate has little left to add.
EVER_PENALTY = 15.0
RECENCY_PENALTY = 60.0
LOGISTIC_PENALTY = 1.0
# The network's logit is trusted this far from its middle; beyond, it reflects a masked drug.
MAX_LOGIT_SPREAD = 8.0


@dataclass(frozen=True)
class Setting:
    """What all of one model's trials share."""

    cohorts: Cohorts
    study: Study
    model: str
    scores: ModelScores
    ridge_tolerance: float = GRADIENT_TOLERANCE


@dataclass(frozen=True)
class Population:
    """Members of a trial, with their propensities."""

    setting: Setting
    trial: Trial
    positions: Array
    """Among the trial's members."""
    design: Design
    """Of all the trial's members, so that subsets share it."""
    logit: Array
    weights: Weights
    fit: RidgeFit | None = None

    @cached_property
    def rows(self) -> Array:
        return self.setting.cohorts.member_rows[self.trial.members][self.positions]

    @property
    def is_user(self) -> Array:
        return self.weights.is_user

    @property
    def has_both_arms(self) -> bool:
        return 0 < self.is_user.sum() < len(self.is_user)

    @cached_property
    def clusters(self) -> Clusters:
        return Clusters(self.setting.cohorts.person[self.rows])

    @cached_property
    def person_weights(self) -> tuple[Array, Array]:
        """Each person's total weight as a user, and as a comparator."""
        as_user = self.weights.arm * self.is_user
        return self.clusters.totals(as_user), self.clusters.totals(self.weights.arm - as_user)

    @cached_property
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
        """With a propensity fitted to exactly these members."""
        if not self.has_both_arms:
            return self
        fit = None
        if self.setting.model == "lstm_per_drug":
            logit = self.setting.scores.member_logits[self.trial.members][self.positions]
        else:
            is_whole = len(self.positions) == len(self.design.dense)
            design = self.design if is_whole else self.design.take(self.positions)
            loss, tolerance = logistic_loss(self.is_user), self.setting.ridge_tolerance
            fit = fit_ridge(design, loss, self._penalty(), self.fit, tolerance)
            logit = fit.predict(design)
        if not np.isfinite(logit).all():
            raise FloatingPointError("the propensity model diverged")
        weights = propensity_weights(logit, self.is_user, self.setting.study.estimand, USER_SHARE)
        return replace(self, logit=logit, weights=weights, fit=fit)

    def _penalty(self) -> Array:
        covariates = self.setting.cohorts.covariates
        is_network = self.setting.model == "lstm"
        penalty = np.full(
            (len(covariates), N_RECENCY_BINS), RECENCY_PENALTY if is_network else np.inf
        )
        is_required = (covariates["domain"] == "custom").to_numpy()
        penalty[:, -1] = np.where(is_network & ~is_required, EVER_PENALTY, LOGISTIC_PENALTY)
        if is_network:
            penalty = lightened(penalty, self.setting.scores.risk_factors)
        penalty[self.trial.exposure.ingredient_covariates] = np.inf
        return penalty


def trial_population(setting: Setting, trial: Trial) -> Population:
    """All of a trial's members, not yet weighted."""
    cohorts, scores = setting.cohorts, setting.scores
    rows, is_user = cohorts.member_rows[trial.members], cohorts.member_is_user[trial.members]
    if setting.model == "lstm" and len(rows):
        logit = scores.member_logits[trial.members]
        log_hazards = scores.log_hazards[: len(cohorts.outcomes), rows].T
        dense = np.column_stack(
            [
                cohorts.baseline.curved(rows),
                np.clip(logit - np.median(logit), -MAX_LOGIT_SPREAD, MAX_LOGIT_SPREAD),
                scores.summaries[rows],
                log_hazards - log_hazards.mean(axis=0),
            ]
        )
    else:
        dense = cohorts.baseline.standardised(rows)[:, AGE_AND_SEX]
    design = Design(dense, cohorts.baseline.recency_flags(rows), N_RECENCY_BINS)
    return Population(
        setting, trial, np.arange(len(rows)), design, np.zeros(len(rows)), Weights.equal(is_user)
    )
