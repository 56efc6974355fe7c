"""Run one trial for every outcome. This is the piece of work that threads or workers share."""

from dataclasses import dataclass, field, replace

import numpy as np

from reindicate.estimators.ridge import RidgeFit
from reindicate.protocols.new_user.competing_death import mortality_columns
from reindicate.protocols.new_user.emulation import Emulation, outcome_balance, without_comparators
from reindicate.protocols.new_user.negative_controls import Controls, estimate_controls
from reindicate.protocols.new_user.secondary import death_risks, secondary_analyses, secondary_row
from reindicate.protocols.new_user.time_course import estimate_periods
from reindicate.protocols.new_user.trial_result import OVERALL, LogRatio, TrialResult
from reindicate.protocols.new_user.trial_tables import describing_rows, other_measures
from reindicate.protocols.trials.descriptions import Row
from reindicate.protocols.trials.diagnostics import OK
from reindicate.protocols.trials.rows import (
    NUMERICAL_ERRORS,
    Tables,
    as_tables,
    estimate_defaults,
    failure,
    side_analysis,
    trial_key,
)
from reindicate.protocols.trials.weighting import (
    Contexts,
    Population,
    trial_population,
    weighted_population,
)

N_CURVE_POINTS = 8
# Looser than a final fit, which then starts from it.
FIRST_LOOK_TOLERANCE = 0.5
# Loss of enrolment is unequal when the arms differ by this much, beyond chance.
UNEQUAL_LOSS, UNEQUAL_LOSS_SIGNIFICANCE = 0.02, 0.01


@dataclass(frozen=True)
class TrialTask:
    model: str
    trial_id: int
    left_out: dict[int, tuple[int, ...]] = field(default_factory=dict)
    """For each outcome, the exposures to leave out of the pool."""
    start: RidgeFit | None = None
    """An earlier fit of the trial's propensity, from which a new one is quickly found."""
    is_first_look: bool = False
    """A first look serves only the audit of the pool."""


@dataclass(frozen=True)
class TrialRun:
    results: list[TrialResult]
    tables: Tables
    fit: RidgeFit | None


def run_trial(contexts: Contexts, task: TrialTask) -> TrialRun:
    """One failed trial never stops the others."""
    context = contexts[task.model]
    if task.is_first_look:
        context = replace(context, ridge_tolerance=FIRST_LOOK_TOLERANCE)
    trial = context.cohorts.trials[task.trial_id]
    whole = replace(trial_population(context, trial), fit=task.start)
    is_described = trial.role == "reported" and not task.is_first_look
    outcomes = range(len(context.cohorts.outcomes))
    results, rows, fit = {}, [], None
    shared: Population | None = None
    controls: Controls | None = None
    # Outcomes with the same pool share their weights, so they are taken one after another.
    for left_out, outcome in sorted((task.left_out.get(each, ()), each) for each in outcomes):
        key, defaults = trial_key(context, trial, outcome), estimate_defaults(context, trial)
        result = TrialResult(trial, outcome, key, dict(defaults))
        try:
            if shared is None or shared.left_out != left_out:
                shared, controls = weighted_population(without_comparators(whole, left_out)), None
                fit = shared.fit
                with side_analysis("negative_controls", result.row):
                    controls = estimate_controls(shared)
            n_curve_points = N_CURVE_POINTS if is_described else 1
            emulation = Emulation(outcome_balance(shared, outcome), n_curve_points)
            measure(emulation, controls, result, task.is_first_look)
        except NUMERICAL_ERRORS as error:
            result = TrialResult(trial, outcome, key, defaults | failure(error))
        else:
            if is_described:
                _add_secondary_analyses(emulation, result)
                rows += [(name, key | row) for name, row in describing_rows(emulation, result)]
        results[outcome] = result
    return TrialRun([results[each] for each in outcomes], as_tables(rows), fit)


def measure(
    emulation: Emulation, controls: Controls | None, result: TrialResult, is_first_look: bool
) -> None:
    population, summary = emulation.population, emulation.summary()
    result.row |= summary | {"status_detail": emulation.status.detail}
    if is_first_look:
        result.secondary_rows["whole_pool"] = summary
    if not population.has_both_arms:
        return
    result.passed_diagnostics = emulation.status == OK
    result.contrast, result.controls = emulation.risks.contrast, controls
    result.measured[OVERALL] = LogRatio(*result.contrast.log_ratio_to_test())
    with side_analysis("effects_over_time", result.row):
        lag_days = population.context.study.outcomes[result.outcome].lag_days
        log_ratios, result.period_rows = estimate_periods(population, emulation.follow_up, lag_days)
        result.measured |= log_ratios
    if is_first_look:
        cohorts = population.context.cohorts
        exposure, share = cohorts.exposure[population.rows], population.weights.shares[1]
        result.pool_shares = np.bincount(exposure, share, len(cohorts.exposures))
        return
    with side_analysis("death", result.row):
        result.row |= _compare_deaths(emulation, result)


def _compare_deaths(emulation: Emulation, result: TrialResult) -> Row:
    risks = death_risks(emulation)
    for name, each in risks.items():
        result.secondary_rows[name] = secondary_row(emulation.balance, each)
    includes_death = emulation.population.context.cohorts.includes_death[result.outcome]
    if not risks or not result.passed_diagnostics or includes_death:
        return {}
    result.deaths = LogRatio(*risks["death"].contrast.log_ratio_to_test())
    death, either = (risks[name].difference for name in ("death", "outcome_or_death"))
    return mortality_columns(emulation.risks, emulation.hazard_ratio, death, either)


def _add_secondary_analyses(emulation: Emulation, result: TrialResult) -> None:
    if not emulation.population.has_both_arms:
        return
    with side_analysis("other_measures", result.row):
        result.row |= other_measures(emulation)
    for name, estimate in secondary_analyses(emulation).items():
        with side_analysis(name, result.row):
            result.secondary_rows[name] = estimate()
    if loss := result.secondary_rows.get("loss_of_enrolment"):
        result.row["has_unequal_loss"] = (
            abs(loss["risk_difference"]) > UNEQUAL_LOSS
            and loss["p_value"] < UNEQUAL_LOSS_SIGNIFICANCE
        )
