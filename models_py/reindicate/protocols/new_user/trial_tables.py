"""Everything that is published about one trial and outcome, beside its estimate."""

import math
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from reindicate.estimators.balance import count_unbalanced
from reindicate.estimators.contrasts import Estimate
from reindicate.estimators.sensitivity import e_values, minimum_detectable_difference
from reindicate.protocols.new_user.emulation import Emulation
from reindicate.protocols.new_user.negative_controls import Controls, control_rows
from reindicate.protocols.new_user.secondary import subgroup_rows
from reindicate.protocols.new_user.trial_result import TrialResult
from reindicate.protocols.trials.descriptions import (
    Row,
    curve_rows,
    exclusion_row,
    follow_up_rows,
    pool_rows,
    preference_rows,
    roc_rows,
)
from reindicate.protocols.trials.diagnostics import equipoise_of, largest_weight_shares
from reindicate.protocols.trials.rows import side_analysis

MAX_TRIALS_WITH_FULL_BALANCE = 20


def interval_columns(estimate: Estimate, name: str, prefix: str) -> Row:
    return {
        name: estimate.value,
        f"{prefix}_ci_lower": estimate.ci_lower,
        f"{prefix}_ci_upper": estimate.ci_upper,
    }


def other_measures(emulation: Emulation) -> Row:
    """The columns of `effect_estimates` that nothing is decided by."""
    balance, risks = emulation.balance, emulation.risks
    ratio = risks.contrast.risk_ratio()
    row = {
        "crude_risk_difference": risks.plain_difference(is_weighted=False),
        "iptw_risk_difference": risks.plain_difference(is_weighted=True),
        **interval_columns(ratio, "risk_ratio", "rr"),
        **interval_columns(emulation.hazard_ratio, "hazard_ratio", "hr"),
        "n_covariates": len(balance.checked),
        "n_unbalanced_before": count_unbalanced(balance.before.smd[balance.checked]),
        "n_unbalanced_after": count_unbalanced(balance.after.smd[balance.checked]),
    }
    if math.isfinite(ratio.ci_upper) and ratio.ci_lower > 0:
        row["e_value"], row["e_value_ci"] = e_values(ratio)
    return row


def describing_rows(emulation: Emulation, result: TrialResult) -> Iterator[tuple[str, Row]]:
    population, controls = emulation.population, result.controls
    yield "trial_exclusions", exclusion_row(population)
    if not population.has_both_arms:
        return
    tables: dict[str, Callable[[], Iterable[Row]]] = {
        "trial_diagnostics": lambda: [_diagnostics(emulation, controls)],
        "covariate_balance": emulation.balance.rows,
        "full_covariate_balance": lambda: (
            emulation.balance.rows(None) if _gets_full_balance(emulation, result) else []
        ),
        "follow_up_summary": lambda: follow_up_rows(emulation.risks),
        "risk_curves": lambda: curve_rows(emulation.risks),
        "propensity_distribution": lambda: preference_rows(population),
        "roc_curves": lambda: roc_rows(population)[0],
        "subgroup_estimates": lambda: subgroup_rows(emulation),
        "negative_control_estimates": lambda: (
            control_rows(population, controls) if controls else []
        ),
        "comparator_pools": lambda: pool_rows(population),
    }
    for name, rows in tables.items():
        with side_analysis(name, result.row):
            yield from [(name, row) for row in rows()]


def _gets_full_balance(emulation: Emulation, result: TrialResult) -> bool:
    """It takes thousands of rows, so a large screen keeps it for what a manuscript may report."""
    context = emulation.population.context
    if context.study.has_all_outcomes:
        return False
    primary = context.study.comparator.strategies[0]
    n_drugs = sum(t.role == "reported" and t.comparator == primary for t in context.cohorts.trials)
    is_small = n_drugs * len(context.cohorts.outcomes) <= MAX_TRIALS_WITH_FULL_BALANCE
    return result.row["is_primary"] and (is_small or emulation.risks.difference.p_value < 0.05)


def _diagnostics(emulation: Emulation, controls: Controls | None) -> Row:
    population, balance = emulation.population, emulation.balance
    contrast, null = emulation.risks.contrast, controls and controls.null
    users, comparators = population.effective_sizes.tolist()
    largest = largest_weight_shares(population)
    shared_risk = (users * contrast.users.value + comparators * contrast.comparators.value) / (
        users + comparators
    )
    return roc_rows(population)[1] | {
        "equipoise": equipoise_of(population),
        "effective_users": users,
        "effective_comparators": comparators,
        "max_weight_share_users": largest[0],
        "max_weight_share_comparators": largest[1],
        "max_abs_smd": np.abs(balance.after.smd[balance.checked]).max(),
        "minimum_detectable_risk_difference": minimum_detectable_difference(
            shared_risk, contrast.users.size, contrast.comparators.size
        ),
        "null_mean": null and null.mean,
        "null_sd": null and null.sd,
        "expected_absolute_systematic_error": null and null.expected_absolute_systematic_error,
        "n_negative_controls": controls.n_estimable if controls else 0,
        "n_eligible_comparators": population.trial.n_eligible_comparators,
    }
