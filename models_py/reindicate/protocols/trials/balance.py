"""Balance of a population's fixed covariates, before and after weighting."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from reindicate.estimators.arrays import Array
from reindicate.estimators.balance import SMD_THRESHOLD, Moments, worst_imbalance
from reindicate.estimators.weights import Weights
from reindicate.propensity.baseline import RECENCY_DAYS
from reindicate.protocols.trials.weighting import Population
from reindicate.runners import unshared_property

# Each covariate is checked as ever seen, and as seen recently: a suffix and its recency bin.
WINDOWS = {"": len(RECENCY_DAYS)} | {
    f" (last {days} days)": RECENCY_DAYS.index(days) for days in (180, 30)
}
PREDICTED_RISK = "Predicted outcome risk"
# How many of the most imbalanced covariates are reported, before and after weighting.
N_REPORTED = 30


@dataclass(frozen=True)
class Balance:
    population: Population
    outcome: int

    @unshared_property
    def before(self) -> Moments:
        return self._moments(Weights.equal(self.population.is_user))

    @unshared_property
    def after(self) -> Moments:
        return self._moments(self.population.weights)

    @unshared_property
    def checked(self) -> Array:
        """Columns of the moments: the numbers, and the flags that anybody has."""
        n_numbers = len(self._number_names)
        is_seen = self.after.mean[:, n_numbers:].any(axis=0).reshape(-1, len(WINDOWS))
        is_seen[self.population.trial.exposure.ingredient_covariates] = False
        return np.flatnonzero(np.append(np.ones(n_numbers, bool), is_seen))

    @unshared_property
    def is_key(self) -> Array:
        is_required = self.population.context.cohorts.is_required_covariate
        ever_required = is_required[:, None] & (np.arange(len(WINDOWS)) == 0)
        return np.append(np.ones(len(self._number_names), bool), ever_required)

    @unshared_property
    def unbalanced_covariate(self) -> str | None:
        """The covariate to blame, if the arms are unbalanced."""
        worst = worst_imbalance(
            self.after.smd[self.checked], self.is_key[self.checked], self.population.effective_sizes
        )
        return None if worst is None else self._describe(self.checked[worst])[0]

    @property
    def most_different(self) -> str:
        return self._describe(self.checked[np.abs(self.before.smd[self.checked]).argmax()])[0]

    def rows(self, n_reported: int | None = N_REPORTED) -> Iterator[dict[str, Any]]:
        """The key covariates and the most imbalanced, or with None every one that is checked."""
        before, after = self.before.smd, self.after.smd
        reported = self.is_key.copy()
        for smd in (before, after):
            reported[self.checked[np.argsort(-np.abs(smd[self.checked]))[:n_reported]]] = True
        sizes = np.array([len(arm) for arm in self.population.weights.arms])
        people = self._fewest_comparator_people()
        for column in np.flatnonzero(reported).tolist():
            name, domain = self._describe(column)
            means, weighted = self.before.mean[:, column], self.after.mean[:, column]
            is_flag = column >= len(self._number_names) or name == "Female"
            counts = np.rint(means * sizes).astype(int).tolist() if is_flag else [None, None]
            yield {
                "covariate": name,
                "domain": domain,
                "is_key": bool(self.is_key[column]),
                "is_unbalanced": bool(abs(after[column]) > SMD_THRESHOLD),
                "n_with_users": counts[0],
                "n_with_comparators": counts[1],
                "n_with_comparators_people": round(people[column]) if is_flag else None,
                "mean_users": means[0],
                "mean_comparators": means[1],
                "weighted_mean_users": weighted[0],
                "weighted_mean_comparators": weighted[1],
                "smd_before": before[column],
                "smd_after": after[column],
            }

    def _fewest_comparator_people(self) -> Array:
        """A lower bound on the people with each flag: a person's index dates together count 1."""
        is_user = self.population.is_user
        person_and_arm = 2 * self.population.people + is_user
        share = 1 / np.bincount(person_and_arm)[person_and_arm]
        return self._moments(Weights(is_user, share, share)).mean[1] * share[~is_user].sum()

    @property
    def _number_names(self) -> tuple[str, ...]:
        return (*self.population.context.cohorts.baseline.number_names, PREDICTED_RISK)

    def _describe(self, column: int) -> tuple[str, str]:
        if column < len(self._number_names):
            return self._number_names[column], "person"
        covariate, window = divmod(int(column) - len(self._number_names), len(WINDOWS))
        domain, _, name = self.population.context.cohorts.covariates.row(covariate)
        return name + list(WINDOWS)[window], domain

    def _moments(self, weights: Weights) -> Moments:
        population = self.population
        totals = population.flags.totals(population.positions, weights.shares.sum(axis=0))
        flags = Moments.of_flags(totals[:, :, list(WINDOWS.values())].reshape(2, -1))
        return Moments.of_columns(self._numbers, weights).beside(flags)

    @unshared_property
    def _numbers(self) -> Array:
        population = self.population
        numbers = population.context.cohorts.baseline.numbers_of(population.rows)
        return np.vstack([numbers.T, predicted_risk(population, self.outcome)]).T


def predicted_risk(population: Population, endpoint: int) -> Array:
    return population.context.model.risks[endpoint].take(population.rows)
