"""A study's own trials, measured again with planted effects, or with a control as the outcome."""

from dataclasses import replace
from functools import cache

import numpy as np

from reindicate.estimators.contrasts import wald_ratio
from reindicate.protocols.new_user.emulation import Emulation, outcome_balance, without_comparators
from reindicate.protocols.new_user.negative_controls import Controls, estimate_controls
from reindicate.protocols.new_user.trial_result import OVERALL, LogRatio, TrialResult
from reindicate.protocols.new_user.trial_runs import TrialTask, measure
from reindicate.protocols.trials.balance import Balance
from reindicate.protocols.trials.rows import NUMERICAL_ERRORS, estimate_defaults, failure, trial_key
from reindicate.protocols.trials.weighting import (
    Contexts,
    Population,
    TrialContext,
    trial_population,
    weighted_population,
)
from reindicate.validation.planting import planted_events

RISK_RATIOS = (0.7, 0.8, 0.9, 1.25, 1.5)
AS_IT_IS = 1.0
# Each outcome costs as much again, so a study with many is graded on its first few.
MAX_OUTCOMES = 3

# One trial of one outcome, by the risk ratio that was planted in it.
Rehearsal = dict[float, TrialResult]


def rehearse(contexts: Contexts, task: TrialTask) -> list[Rehearsal]:
    """One for each outcome. All the effect sizes share the trial's weights, pool and controls."""
    context = contexts[task.model]
    cohorts, trial = context.cohorts, context.cohorts.trials[task.trial_id]
    whole = replace(trial_population(context, trial), fit=task.start)
    ratios = (AS_IT_IS, *RISK_RATIOS) if trial.role == "reported" else (AS_IT_IS,)

    @cache
    def weighted(left_out: tuple[int, ...]) -> tuple[Population, Controls | None]:
        population = weighted_population(without_comparators(whole, left_out))
        return population, estimate_controls(population)

    @cache
    def against_class() -> Population:
        (own,) = (
            each
            for each in cohorts.trials
            if each.exposure == trial.exposure and each.comparator == "same_class"
        )
        return weighted_population(trial_population(context, own))

    def blank(outcome: int) -> TrialResult:
        key = trial_key(context, trial, outcome)
        return TrialResult(trial, outcome, key, estimate_defaults(context, trial))

    def rehearsal(outcome: int) -> Rehearsal:
        population, controls = weighted(task.left_out.get(outcome, ()))
        balance, results = outcome_balance(population, outcome), {}
        in_class = outcome_balance(against_class(), outcome) if len(ratios) > 1 else None
        for ratio in ratios:
            event_day = _planted(context, balance, ratio)
            if event_day is None:
                continue
            results[ratio] = result = blank(outcome)
            measure(Emulation(balance, event_day=event_day), controls, result, is_first_look=False)
            if in_class and ratio < 1:
                challenge = Emulation(in_class, event_day=event_day)
                result.secondary_rows["same_class"] = challenge.summary()
        return results

    rehearsals = []
    for outcome in range(len(cohorts.outcomes))[:MAX_OUTCOMES]:
        try:
            rehearsals.append(rehearsal(outcome))
        except NUMERICAL_ERRORS as error:
            failed = blank(outcome)
            failed.row |= failure(error)
            rehearsals.append(dict.fromkeys(ratios, failed))
    return rehearsals


def _planted(context: TrialContext, balance: Balance, ratio: float) -> np.ndarray | None:
    """Every index date's event day, of which only those of this trial's users are changed."""
    cohorts, population = context.cohorts, balance.population
    event_day, rows = cohorts.event_day[:, balance.outcome].copy(), population.rows
    if ratio == AS_IT_IS or not population.has_both_arms:
        return event_day
    seed = [context.study.analysis.seed, population.trial.trial_id, balance.outcome]
    planted = planted_events(
        np.random.default_rng([*seed, RISK_RATIOS.index(ratio)]),
        event_day[rows],
        cohorts.follow_up_days[rows],
        population.is_user,
        population.weights.arm,
        ratio,
    )
    if planted is None:
        return None
    event_day[rows] = planted
    return event_day


def with_control_as_outcome(result: TrialResult, control: int) -> TrialResult | None:
    """The trial of one negative control, which the other controls are left to calibrate."""
    controls = result.controls
    if not controls or not result.passed_diagnostics or np.isnan(controls.log_ratios[control]):
        return None
    log_ratio = LogRatio(controls.log_ratios[control], controls.errors[control])
    others = np.where(np.arange(len(controls.errors)) == control, np.nan, controls.log_ratios)
    ratio = wald_ratio(*log_ratio)
    # A verdict reads only the signs of a risk difference and its limits, which a ratio gives too.
    row = {
        "status": "ok",
        "is_primary": True,
        "p_value": ratio.p_value,
        "risk_difference": ratio.value - 1,
        "ci_lower": ratio.ci_lower - 1,
        "ci_upper": ratio.ci_upper - 1,
    }
    return TrialResult(
        result.trial,
        result.outcome,
        result.key,
        row,
        passed_diagnostics=True,
        contrast=result.contrast,
        measured={OVERALL: log_ratio},
        controls=Controls(others, controls.errors),
    )
