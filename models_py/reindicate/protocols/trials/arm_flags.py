"""Add up the covariate flags of each arm, under one set of weights after another."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from reindicate.estimators.arrays import Array
from reindicate.estimators.curvature import nested_totals
from reindicate.propensity.baseline import N_RECENCY_BINS
from reindicate.propensity.cohorts import Cohorts, Trial
from reindicate.runners import unshared_property


@dataclass(frozen=True)
class ArmFlags:
    """Of some of a trial's members. They are gathered once, and serve every subset of those."""

    cohorts: Cohorts
    trial: Trial
    positions: Array

    def totals(self, positions: Array, weights: Array) -> Array:
        """Arms by covariates by recency bins: the weight of the members seen that recently."""
        by_member = np.zeros(self.trial.members.stop - self.trial.members.start)
        by_member[positions] = weights
        return np.stack(
            [nested_totals(flags @ by_member[arm], N_RECENCY_BINS) for arm, flags in self._arms]
        )

    @unshared_property
    def _arms(self) -> list[tuple[Array, sparse.csc_array]]:
        """In double precision: a running total in single precision drifts as the rows add up."""
        rows = self.cohorts.member_rows[self.trial.members]
        is_user = self.cohorts.member_is_user[self.trial.members][self.positions]
        return [
            (arm, self.cohorts.baseline.recency_flags(rows[arm], np.float64).T)
            for arm in (self.positions[is_user], self.positions[~is_user])
        ]
