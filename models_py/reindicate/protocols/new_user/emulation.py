"""One emulated trial of one outcome: its estimate, diagnostics and secondary analyses."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reindicate.estimators.balance import count_unbalanced
from reindicate.estimators.contrasts import Estimate
from reindicate.estimators.cox import hazard_ratio
from reindicate.estimators.sensitivity import e_values, minimum_detectable_difference
from reindicate.estimators.survival import FollowUp
from reindicate.estimators.weights import Weights
from reindicate.propensity.cohorts import NOT_AT_RISK
from reindicate.protocols.new_user.negative_controls import MIN_CONTROLS_TO_DECIDE, Controls
from reindicate.protocols.new_user.secondary import lagged_row, secondary_risks, subgroup_rows
from reindicate.protocols.trials.balance import Balance
from reindicate.protocols.trials.descriptions import (
    Row,
    curve_rows,
    exclusion_row,
    pool_rows,
    preference_rows,
    roc_rows,
)
from reindicate.protocols.trials.diagnostics import (
    OK,
    Status,
    diagnose,
    equipoise_of,
    inseparable,
    largest_weight_shares,
    why_an_arm_is_empty,
)
from reindicate.protocols.trials.risks import Risks, arm_counts
from reindicate.protocols.trials.weighting import Population

N_CURVE_POINTS = 8
# Loss of enrolment is unequal when the arms differ by this much, beyond chance.
UNEQUAL_LOSS, UNEQUAL_LOSS_SIGNIFICANCE = 0.02, 0.01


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

    @property
    def population(self) -> Population:
        return self.balance.population

    @cached_property
    def follow_up(self) -> FollowUp:
        cohorts, rows = self.population.context.cohorts, self.population.rows
        return cohorts.follow_up(rows, cohorts.event_day[rows, self.balance.outcome])

    @cached_property
    def risks(self) -> Risks:
        outcome = (self.balance.outcome,)
        return Risks(self.population, self.follow_up, outcome, n_days=self.n_curve_points)

    @cached_property
    def status(self) -> Status:
        if not self.population.has_both_arms:
            return why_an_arm_is_empty(self.population)
        return inseparable(self.population) or diagnose(self.balance, self.follow_up)

    def summary(self) -> Row:
        """The status, counts and risk difference."""
        status = {"status": self.status.name, "status_detail": self.status.detail}
        if self.population.has_both_arms:
            return status | self.risks.columns()
        return status | arm_counts(self.population, self.follow_up)

    def tables(self, controls: Controls) -> dict[str, Iterable[Row]]:
        population, outcome = self.population, self.balance.outcome
        exclusions = [exclusion_row(population)]
        if not population.has_both_arms:
            return {"effect_estimates": [self.summary()], "trial_exclusions": exclusions}
        secondary = secondary_risks(self.balance, self.follow_up)
        roc, areas = roc_rows(population)
        return {
            "effect_estimates": [
                self.summary()
                | self._estimates()
                | self.calibration(controls)
                | self._warnings(secondary)
            ],
            "trial_exclusions": exclusions,
            "trial_diagnostics": [self._diagnostics(controls) | areas],
            "covariate_balance": self.balance.rows(),
            "risk_curves": curve_rows(self.risks),
            "propensity_distribution": preference_rows(population),
            "roc_curves": roc,
            "secondary_estimates": [
                *(
                    {"analysis": name, "status": diagnose(self.balance, risks.follow_up).name}
                    | risks.columns()
                    for name, risks in secondary.items()
                ),
                lagged_row(population, outcome),
            ],
            "subgroup_estimates": subgroup_rows(population, outcome),
            "negative_control_estimates": controls.rows,
            "comparator_pools": pool_rows(population),
        }

    def _estimates(self) -> Row:
        population, balance = self.population, self.balance
        ratio = self.risks.contrast.risk_ratio()
        hazards = hazard_ratio(self.follow_up, population.weights, population.clusters)
        row = {
            "crude_risk_difference": self.risks.plain_difference(Weights.equal(population.is_user)),
            "iptw_risk_difference": self.risks.plain_difference(population.weights),
            **_interval(ratio, "risk_ratio", "rr"),
            **_interval(hazards, "hazard_ratio", "hr"),
            "n_covariates": len(balance.checked),
            "n_unbalanced_before": count_unbalanced(balance.before.smd[balance.checked]),
            "n_unbalanced_after": count_unbalanced(balance.after.smd[balance.checked]),
        }
        if math.isfinite(ratio.ci_upper) and ratio.ci_lower > 0:
            row["e_value"], row["e_value_ci"] = e_values(ratio)
        return row

    def calibration(self, controls: Controls) -> Row:
        if not controls.null or not (log_ratio := self._log_ratio_to_calibrate()):
            return {}
        calibrated = controls.null.calibrate(*log_ratio)
        return _interval(calibrated, "calibrated_risk_ratio", "calibrated") | {
            "calibrated_p_value": calibrated.p_value,
            "is_calibrated": controls.n_estimable >= MIN_CONTROLS_TO_DECIDE,
        }

    def _log_ratio_to_calibrate(self) -> tuple[float, float] | None:
        """An arm with no events is given half of one, so that it cannot escape calibration."""
        ratio = self.risks.contrast.risk_ratio()
        if math.isfinite(ratio.value):
            return math.log(ratio.value), ratio.standard_error
        arms = self.risks.contrast.users, self.risks.contrast.comparators
        if not any(arm.value for arm in arms):
            return None
        sizes = np.array([arm.size for arm in arms])
        events = np.array([arm.value for arm in arms]) * sizes + 0.5
        return float(np.log(events / sizes) @ [1, -1]), float(np.sqrt((1 / events).sum()))

    def _warnings(self, secondary: dict[str, Risks]) -> Row:
        loss = secondary["loss_of_enrolment"].difference
        row: Row = {
            "has_unequal_loss": abs(loss.value) > UNEQUAL_LOSS
            and loss.p_value < UNEQUAL_LOSS_SIGNIFICANCE
        }
        if self.status == OK and "death" in secondary and self.risks.difference.value < 0:
            death, either = (secondary[name].difference for name in ("death", "outcome_or_death"))
            hints_at_benefit = self.risks.difference.value < -self.risks.difference.standard_error
            more_deaths = death.value > 0 and death.p_value < (0.05 if hints_at_benefit else 0.001)
            kills = more_deaths and either.ci_upper >= 0
            only_seems_to_help = self.risks.difference.ci_upper < 0 <= either.value
            if kills or only_seems_to_help:
                row["status"] = "competing_death"
                row["status_detail"] = "users had fewer outcomes, but not fewer outcomes or deaths"
        return row

    def _diagnostics(self, controls: Controls) -> Row:
        population, contrast, null = self.population, self.risks.contrast, controls.null
        users, comparators = population.effective_sizes.tolist()
        largest = largest_weight_shares(population)
        shared_risk = (users * contrast.users.value + comparators * contrast.comparators.value) / (
            users + comparators
        )
        return {
            "equipoise": equipoise_of(population),
            "effective_users": users,
            "effective_comparators": comparators,
            "max_weight_share_users": largest[0],
            "max_weight_share_comparators": largest[1],
            "max_abs_smd": np.abs(self.balance.after.smd[self.balance.checked]).max(),
            "minimum_detectable_risk_difference": minimum_detectable_difference(
                shared_risk, contrast.users.size, contrast.comparators.size
            ),
            "null_mean": null and null.mean,
            "null_sd": null and null.sd,
            "expected_absolute_systematic_error": null and null.expected_absolute_systematic_error,
            "n_negative_controls": controls.n_estimable,
            "n_eligible_comparators": population.trial.n_eligible_comparators,
        }


def _interval(estimate: Estimate, name: str, prefix: str) -> Row:
    return {
        name: estimate.value,
        f"{prefix}_ci_lower": estimate.ci_lower,
        f"{prefix}_ci_upper": estimate.ci_upper,
    }
