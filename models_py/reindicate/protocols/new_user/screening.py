"""The screen, step by step: audit the pools, run the trials, calibrate, and find what stands."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from reindicate.propensity import FittedModels
from reindicate.propensity.cohorts import Cohorts
from reindicate.protocols.new_user.calibration import calibrate
from reindicate.protocols.new_user.challenges import challenge_benefits
from reindicate.protocols.new_user.findings import (
    add_calibrated_columns,
    add_shrunk_ratios,
    mark_findings,
)
from reindicate.protocols.new_user.pool_audit import (
    Audit,
    audit_pool,
    pool_standings,
    withdraw_common_mortality,
)
from reindicate.protocols.new_user.synergy import estimate_synergies
from reindicate.protocols.new_user.time_course import PERIOD_ENDS, mark_time_courses
from reindicate.protocols.new_user.trial_result import OVERALL, TrialResult
from reindicate.protocols.new_user.trial_runs import TrialRun, TrialTask, run_trial
from reindicate.protocols.trials.descriptions import Row, describe_drugs
from reindicate.protocols.trials.rows import Tables, as_tables, gather
from reindicate.protocols.trials.weighting import Contexts, trial_contexts
from reindicate.runners import Progress, Runner, tracked
from reindicate.study import Study

# Each propensity model's audit of each outcome.
Audits = dict[tuple[str, int], Audit]
FIRST_LOOK_SHARE_OF_WORK = 0.3


def estimate(
    cohorts: Cohorts, fitted: FittedModels, study: Study, progress: Progress, runner: Runner
) -> Tables:
    contexts = trial_contexts(cohorts, fitted, study)
    trials = [trial for trial in cohorts.trials if trial.role in ("reported", "private")]
    tasks = [TrialTask(model, trial.trial_id) for model in contexts for trial in trials]

    first_looks = take_first_looks(contexts, tasks, runner, progress)
    audits = audit_pools(first_looks.values())
    left_out = {
        model: {each: tuple(audit.left_out) for (of, each), audit in audits.items() if of == model}
        for model in contexts
    }

    tasks = [
        replace(task, left_out=left_out[task.model], start=first.fit)
        if (first := first_looks.get((task.model, task.trial_id)))
        else task
        for task in tasks
    ]
    runs = _run(contexts, tasks, runner, progress, (FIRST_LOOK_SHARE_OF_WORK, 0.95))
    for key, first in first_looks.items():
        for result, against_whole_pool in zip(runs[key].results, first.results, strict=True):
            result.secondary_rows |= against_whole_pool.secondary_rows

    results = [result for run in runs.values() for result in run.results]
    judge(results, audits, study)
    reported = [each for each in results if each.trial.role == "reported"]
    challenge_benefits(contexts, reported, runner)
    drugs = describe_drugs(contexts, [trial for trial in trials if trial.role == "reported"])
    synergies = [
        ("synergy_estimates", row) for row in estimate_synergies(contexts, left_out, runner)
    ]
    progress(1)
    rows = [*result_rows(reported, audits), *drugs, *synergies]
    return gather([*(run.tables for run in runs.values()), as_tables(rows)])


def take_first_looks(
    contexts: Contexts, tasks: list[TrialTask], runner: Runner, progress: Progress
) -> dict[tuple[str, int], TrialRun]:
    """Run the pooled trials against their whole pools, by model and trial."""
    looks = [
        replace(task, is_first_look=True)
        for task in tasks
        if contexts[task.model].cohorts.trials[task.trial_id].comparator == "pooled"
    ]
    return _run(contexts, looks, runner, progress, (0, FIRST_LOOK_SHARE_OF_WORK))


def _run(
    contexts: Contexts,
    tasks: list[TrialTask],
    runner: Runner,
    progress: Progress,
    span: tuple[float, float],
) -> dict[tuple[str, int], TrialRun]:
    runs = tracked(runner(run_trial, contexts, tasks), len(tasks), progress, *span)
    return {(task.model, task.trial_id): run for task, run in zip(tasks, runs, strict=True)}


def audit_pools(first_looks: Iterable[TrialRun]) -> Audits:
    audits = {}
    results = [result for run in first_looks for result in run.results]
    for family in _grouped(results, "propensity_model", "outcome"):
        calibrate(family)
        audits[family[0].key["propensity_model"], family[0].outcome] = audit_pool(family)
    return audits


def judge(
    results: list[TrialResult],
    audits: Audits,
    study: Study,
    periods: Iterable[str] = PERIOD_ENDS,
) -> None:
    """Record the facts from which the dbt model `verdicts` gives each trial its verdict.

    The hazard ratios of `periods` are calibrated too, though no verdict rests on that.
    """
    for family in _grouped(results, "propensity_model", "comparator", "outcome"):
        calibrate(family, (OVERALL, *periods))
    judge_calibrated(results, audits, study)


def judge_calibrated(results: list[TrialResult], audits: Audits, study: Study) -> None:
    families = _grouped(results, "propensity_model", "comparator", "outcome")
    for family in families:
        add_shrunk_ratios(family)
    for result in results:
        add_calibrated_columns(result)
    # Choosing a few drugs must not lower their bar, so the private trials count towards q.
    counts_private = "ingredient" in study.candidates.levels or study.candidates.only
    searched = [each for each in results if each.trial.role == "reported" or counts_private]
    for screen in _grouped(searched, "propensity_model", "comparator"):
        mark_findings(screen, study.analysis.fdr)
    for family in families:
        if family[0].trial.comparator == "pooled":
            audit = audits[family[0].key["propensity_model"], family[0].outcome]
            for result, standing in zip(family, pool_standings(family, audit), strict=True):
                result.row["pool_audit"] = standing
            withdraw_common_mortality(family)
        if not study.outcomes[family[0].outcome].acute:
            mark_time_courses(family)


def _grouped(results: list[TrialResult], *columns: str) -> list[list[TrialResult]]:
    groups = defaultdict(list)
    for result in results:
        groups[tuple(result.key[column] for column in columns)].append(result)
    return list(groups.values())


def result_rows(results: list[TrialResult], audits: Audits) -> Iterator[tuple[str, Row]]:
    for result in results:
        yield "effect_estimates", result.key | result.row
        for row in result.period_rows.values():
            yield "effects_over_time", result.key | row
        for analysis, row in result.secondary_rows.items():
            yield "secondary_estimates", result.key | {"analysis": analysis} | row
    for audit in audits.values():
        yield from (("comparator_audit", row) for row in audit.left_out.values())
