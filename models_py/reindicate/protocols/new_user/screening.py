"""Emulate every trial of a study, and gather the result tables."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from reindicate.protocols.new_user.challenges import challenge_candidates
from reindicate.protocols.new_user.cohorts import Cohorts, Trial
from reindicate.protocols.new_user.descriptions import Row, attention_rows, member_rows
from reindicate.protocols.new_user.emulation import (
    N_CURVE_POINTS,
    Emulation,
    outcome_balance,
    weighted_population,
)
from reindicate.protocols.new_user.negative_controls import estimate_controls
from reindicate.protocols.new_user.ranking import mark_candidates, mark_synergies
from reindicate.protocols.new_user.rows import (
    NUMERICAL_ERRORS,
    Settings,
    Tables,
    as_tables,
    estimate_defaults,
    failure,
    gather,
    trial_key,
)
from reindicate.protocols.new_user.scores import Scores
from reindicate.protocols.new_user.synergy import COMPARATORS, synergy_row
from reindicate.protocols.new_user.weighting import Setting, trial_population
from reindicate.runners import Progress, Runner, ignore_progress, run_in_threads
from reindicate.study import Study


def estimate_trials(
    cohorts: Cohorts,
    scores: Scores,
    study: Study,
    progress: Progress = ignore_progress,
    runner: Runner = run_in_threads,
) -> Tables:
    settings: Settings = {
        model: Setting(cohorts, study, model, scores.models[model])
        for model in study.analysis.propensity
        if cohorts.trials
    }
    reported = [trial for trial in cohorts.trials if trial.role == "reported"]
    tasks = [(model, trial.trial_id) for model in settings for trial in reported]
    parts = []
    for done, part in enumerate(runner(_emulate, settings, tasks), start=1):
        parts.append(part)
        progress(0.9 * done / len(tasks))
    parts += runner(_test_synergy, settings, _synergy_tasks(cohorts, settings))
    parts.append(as_tables(describe_drugs(settings, reported)))
    tables = gather(parts)

    estimates, secondary = challenge_candidates(
        settings,
        study,
        mark_candidates(tables["effect_estimates"], study.analysis.fdr),
        tables["secondary_estimates"],
        runner,
    )
    progress(1)
    return tables | {
        "effect_estimates": estimates,
        "secondary_estimates": secondary,
        "synergy_estimates": mark_synergies(tables["synergy_estimates"], study.analysis.fdr),
    }


def _emulate(settings: Settings, task: tuple[str, int]) -> Tables:
    """One failed trial never stops the others."""
    setting = settings[task[0]]
    trial = setting.cohorts.trials[task[1]]
    rows: list[tuple[str, Row]] = []
    shared = controls = None
    for outcome in range(len(setting.cohorts.outcomes)):
        key = trial_key(setting, trial, outcome) | estimate_defaults(setting, trial)
        try:
            shared = shared or weighted_population(trial_population(setting, trial))
            controls = controls or estimate_controls(shared)
            tables = Emulation(outcome_balance(shared, outcome), N_CURVE_POINTS).tables(controls)
            rows += [(name, key | row) for name, table in tables.items() for row in table]
        except NUMERICAL_ERRORS as error:
            rows.append(("effect_estimates", key | failure(error)))
    return as_tables(rows)


def _synergy_tasks(cohorts: Cohorts, settings: Settings) -> list[tuple[str, list[int]]]:
    by_pair: dict[int, dict[str, int]] = defaultdict(dict)
    for trial in cohorts.trials:
        by_pair[trial.exposure.exposure_id][trial.comparator] = trial.trial_id
    return [
        (model, [trials[comparator] for comparator in COMPARATORS])
        for model in settings
        for trials in by_pair.values()
        if trials.keys() >= set(COMPARATORS)
    ]


def _test_synergy(settings: Settings, task: tuple[str, list[int]]) -> Tables:
    setting = settings[task[0]]
    # The three comparisons share a target only if it is the pair's own users.
    in_users = setting.study.analysis.model_copy(update={"estimand": "att"})
    setting = replace(setting, study=setting.study.model_copy(update={"analysis": in_users}))
    trials = [setting.cohorts.trials[trial_id] for trial_id in task[1]]
    rows = []
    shared = None
    for outcome in range(len(setting.cohorts.outcomes)):
        try:
            shared = shared or [
                weighted_population(trial_population(setting, each)) for each in trials
            ]
            row = synergy_row(
                {each.trial.comparator: outcome_balance(each, outcome) for each in shared}
            )
        except NUMERICAL_ERRORS as error:
            row = failure(error)
        rows.append(("synergy_estimates", trial_key(setting, trials[0], outcome) | row))
    return as_tables(rows)


def describe_drugs(settings: Settings, trials: list[Trial]) -> Iterator[tuple[str, Row]]:
    for exposure in {trial.exposure.exposure_id: trial.exposure for trial in trials}.values():
        for row in member_rows(next(iter(settings.values())), exposure):
            yield "drug_members", exposure.key | row
        for model, setting in settings.items():
            for row in attention_rows(setting, exposure):
                yield "attention", exposure.key | {"propensity_model": model} | row
