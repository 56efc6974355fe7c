"""Emulate every trial of a study, and gather the result tables."""

from collections import defaultdict
from dataclasses import replace

from reindicate.propensity import FittedModels
from reindicate.propensity.cohorts import Cohorts
from reindicate.protocols.new_user.challenges import challenge_candidates
from reindicate.protocols.new_user.emulation import (
    N_CURVE_POINTS,
    Emulation,
    outcome_balance,
)
from reindicate.protocols.new_user.negative_controls import estimate_controls
from reindicate.protocols.new_user.synergy import COMPARATORS, synergy_row
from reindicate.protocols.trials.descriptions import Row, describe_drugs
from reindicate.protocols.trials.ranking import mark_findings, mark_synergies
from reindicate.protocols.trials.rows import (
    NUMERICAL_ERRORS,
    Tables,
    as_tables,
    estimate_defaults,
    failure,
    gather,
    trial_key,
)
from reindicate.protocols.trials.weighting import (
    Contexts,
    trial_contexts,
    trial_population,
    weighted_population,
)
from reindicate.runners import Progress, Runner
from reindicate.study import Study


def estimate(
    cohorts: Cohorts, fitted: FittedModels, study: Study, progress: Progress, runner: Runner
) -> Tables:
    contexts = trial_contexts(cohorts, fitted, study)
    reported = [trial for trial in cohorts.trials if trial.role == "reported"]
    tasks = [(model, trial.trial_id) for model in contexts for trial in reported]
    parts = []
    for done, part in enumerate(runner(_emulate, contexts, tasks), start=1):
        parts.append(part)
        progress(0.9 * done / len(tasks))
    parts += runner(_test_synergy, contexts, _synergy_tasks(cohorts, contexts))
    parts.append(as_tables(describe_drugs(contexts, reported)))
    tables = gather(parts)

    estimates, secondary = challenge_candidates(
        contexts,
        study,
        mark_findings(tables["effect_estimates"], study.analysis.fdr),
        tables["secondary_estimates"],
        runner,
    )
    progress(1)
    return tables | {
        "effect_estimates": estimates,
        "secondary_estimates": secondary,
        "synergy_estimates": mark_synergies(tables["synergy_estimates"], study.analysis.fdr),
    }


def _emulate(contexts: Contexts, task: tuple[str, int]) -> Tables:
    """One failed trial never stops the others."""
    context = contexts[task[0]]
    trial = context.cohorts.trials[task[1]]
    rows: list[tuple[str, Row]] = []
    shared = controls = None
    for outcome in range(len(context.cohorts.outcomes)):
        key, defaults = trial_key(context, trial, outcome), estimate_defaults(context, trial)
        try:
            shared = shared or weighted_population(trial_population(context, trial))
            controls = controls or estimate_controls(shared)
            tables = Emulation(outcome_balance(shared, outcome), N_CURVE_POINTS).tables(controls)
            tables["effect_estimates"] = [defaults | row for row in tables["effect_estimates"]]
            rows += [(name, key | row) for name, table in tables.items() for row in table]
        except NUMERICAL_ERRORS as error:
            rows.append(("effect_estimates", key | defaults | failure(error)))
    return as_tables(rows)


def _synergy_tasks(cohorts: Cohorts, contexts: Contexts) -> list[tuple[str, list[int]]]:
    by_pair: dict[int, dict[str, int]] = defaultdict(dict)
    for trial in cohorts.trials:
        by_pair[trial.exposure.exposure_id][trial.comparator] = trial.trial_id
    return [
        (model, [trials[comparator] for comparator in COMPARATORS])
        for model in contexts
        for trials in by_pair.values()
        if trials.keys() >= set(COMPARATORS)
    ]


def _test_synergy(contexts: Contexts, task: tuple[str, list[int]]) -> Tables:
    context = contexts[task[0]]
    # The three comparisons share a target only if it is the pair's own users.
    in_users = context.study.analysis.model_copy(update={"estimand": "att"})
    context = replace(context, study=context.study.model_copy(update={"analysis": in_users}))
    trials = [context.cohorts.trials[trial_id] for trial_id in task[1]]
    rows = []
    shared = None
    for outcome in range(len(context.cohorts.outcomes)):
        try:
            shared = shared or [
                weighted_population(trial_population(context, each)) for each in trials
            ]
            row = synergy_row(
                {each.trial.comparator: outcome_balance(each, outcome) for each in shared}
            )
        except NUMERICAL_ERRORS as error:
            row = {"status": failure(error)["status"]}
        key = trial_key(context, trials[0], outcome)
        del key["comparator"]
        rows.append(("synergy_estimates", key | row))
    return as_tables(rows)
