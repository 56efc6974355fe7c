"""The screen of all outcomes: a first pass, the audit of each group's pool, and the refits."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from scipy import special

from reindicate.estimators.arrays import Array
from reindicate.estimators.discovery import q_values
from reindicate.propensity import FittedModels
from reindicate.propensity.cohorts import Cohorts
from reindicate.protocols.new_user.all_outcomes.contexts import ALL, GroupContexts, require_groups
from reindicate.protocols.new_user.all_outcomes.first_pass import (
    FirstPass,
    against_audited_pools,
    run_first_pass,
)
from reindicate.protocols.new_user.all_outcomes.pairs import add_estimate_columns, pair_results
from reindicate.protocols.new_user.all_outcomes.refits import Refit, refit_group
from reindicate.protocols.new_user.calibration import calibrate
from reindicate.protocols.new_user.challenges import record_challenges
from reindicate.protocols.new_user.pool_audit import audit_pool
from reindicate.protocols.new_user.screening import Audits, judge_calibrated, result_rows
from reindicate.protocols.new_user.trial_result import TrialResult
from reindicate.protocols.new_user.trial_runs import TrialTask
from reindicate.protocols.trials.descriptions import describe_drugs
from reindicate.protocols.trials.rows import Tables, as_tables, gather
from reindicate.runners import Progress, Runner, run_in_threads, tracked
from reindicate.study import Study

# A pair is refitted if it would be a finding when this many standard errors stronger. That is
# about as far as a first pass is from its refit.
REFIT_MARGIN = 0.5
# Draws for calibrating a group that has no possible finding: their noise is far below its errors.
N_ROUGH_DRAWS = 1024

# The trials of one group, by propensity model, comparator strategy and group.
Families = dict[tuple[str, str, int], list[TrialResult]]


def estimate(
    cohorts: Cohorts, fitted: FittedModels, study: Study, progress: Progress, runner: Runner
) -> Tables:
    if not cohorts.trials:
        return gather([])
    require_groups(cohorts, study)
    contexts = GroupContexts.of(cohorts, fitted, study)
    trials = [trial for trial in cohorts.trials if trial.role in ("reported", "private")]
    tasks = [(model, trial.trial_id) for model in fitted.models for trial in trials]
    done = runner(run_first_pass, (contexts, contexts.for_weights(runner)), tasks)
    passes = list(tracked(done, len(tasks), progress, 0.1, 0.35))

    audits = _audits(_families(contexts, passes))
    progress(0.45)
    passes = _audited(contexts, passes, audits, runner)
    families = _families(contexts, passes, with_columns=True)
    _calibrate_roughly(families.values())

    by_group = _refit_tasks(families, audits, study)
    parts = runner(refit_group, contexts, by_group)
    refits = [each for part in tracked(parts, len(by_group), progress, 0.6, 0.9) for each in part]
    _put_in_refits(families, refits)
    results = [result for family in families.values() for result in family]
    each_group = study.model_copy(update={"outcomes": study.outcomes * len(contexts.groups.names)})
    judge_calibrated(results, audits, each_group)
    for refit in refits:
        if refit.in_class and refit.result.row.get("direction") == "benefit":
            record_challenges(refit.result, refit.in_class, study.outcomes[ALL].acute)

    reported = [each for each in results if each.trial.role == "reported"]
    drugs = describe_drugs(contexts.of_all(), [each for each in trials if each.role == "reported"])
    progress(1)
    rows = as_tables([*result_rows(reported, audits), *drugs])
    return gather([*(refit.tables for refit in refits), rows])


def _families(
    contexts: GroupContexts, passes: list[FirstPass], with_columns: bool = False
) -> Families:
    families = defaultdict(list)
    for first in passes:
        for result in pair_results(contexts, first):
            if with_columns and first.risks:
                add_estimate_columns(result, first.risks)
            families[_family_key(result)].append(result)
    return families


def _family_key(result: TrialResult) -> tuple[str, str, int]:
    return result.key["propensity_model"], result.trial.comparator, result.outcome


def _calibrate_roughly(families: Iterable[list[TrialResult]]) -> None:
    """In this process, since the results are changed in place."""
    list(run_in_threads(lambda _, each: calibrate(each, n_draws=N_ROUGH_DRAWS), None, families))


def _audits(families: Families) -> Audits:
    pooled = {
        (model, group): each for (model, pool, group), each in families.items() if pool == "pooled"
    }
    _calibrate_roughly(pooled.values())
    return {key: audit_pool(family) for key, family in pooled.items()}


def _audited(
    contexts: GroupContexts, passes: list[FirstPass], audits: Audits, runner: Runner
) -> list[FirstPass]:
    shape = len(contexts.cohorts.exposures), len(contexts.groups.names)
    is_left_out: dict[tuple[str, str], Array] = defaultdict(lambda: np.zeros(shape, bool))
    for (model, group), audit in audits.items():
        is_left_out[model, "pooled"][list(audit.left_out), group] = True
    trials = contexts.cohorts.trials
    tasks = [(each, is_left_out[each.model, trials[each.trial_id].comparator]) for each in passes]
    return list(runner(against_audited_pools, contexts, tasks))


def _refit_tasks(
    families: Families, audits: Audits, study: Study
) -> list[tuple[int, list[tuple[TrialTask, bool]]]]:
    """The possible findings of each group, the groups with most first."""
    screens: dict[tuple[str, str], list[TrialResult]] = defaultdict(list)
    for (model, comparator, _), family in families.items():
        screens[model, comparator] += family
    by_group = defaultdict(list)
    for (model, comparator), results in screens.items():
        z = np.array([_z(each) for each in results])
        p_values = 2 * special.ndtr(-np.abs(z) - REFIT_MARGIN)
        for number in np.flatnonzero(q_values(p_values, np.sign(z)) < study.analysis.fdr):
            result = results[number]
            if result.trial.role == "reported":
                audit = audits[model, result.outcome] if comparator == "pooled" else None
                left_out = {ALL: tuple(audit.left_out)} if audit else {}
                task = TrialTask(model, result.trial.trial_id, left_out)
                by_group[result.outcome].append((task, bool(z[number] < 0)))
    return sorted(by_group.items(), key=lambda item: -len(item[1]))


def _z(result: TrialResult) -> float:
    value, error = best = result.best()
    return value / error if result.passed_diagnostics and best.is_known else 0.0


def _put_in_refits(families: Families, refits: list[Refit]) -> None:
    """Each takes the place of its first pass, and their groups are calibrated anew, in full."""
    refitted = {
        (_family_key(each.result), each.result.trial.trial_id): each.result for each in refits
    }
    for key in {key for key, _ in refitted}:
        families[key] = [
            refitted.get((key, each.trial.trial_id)) or _uncalibrated(each)
            for each in families[key]
        ]
        calibrate(families[key])


def _uncalibrated(result: TrialResult) -> TrialResult:
    row = {column: value for column, value in result.row.items() if column != "calibration"}
    return replace(result, row=row, calibrated={})
