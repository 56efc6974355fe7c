"""Grade the screen on a study's own data: what it would find, and how often it would be wrong.

Each round is the real screen with effects planted in a few drugs, judged by the screen's own rules.
"""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from reindicate.errors import ReindicateError
from reindicate.estimators.arrays import Z_95
from reindicate.propensity import FittedModels
from reindicate.propensity.cohorts import Cohorts
from reindicate.protocols.new_user.challenges import class_challenge
from reindicate.protocols.new_user.screening import Audits, audit_pools, judge, take_first_looks
from reindicate.protocols.new_user.trial_result import TrialResult
from reindicate.protocols.new_user.trial_runs import TrialTask
from reindicate.protocols.trials.descriptions import Row
from reindicate.protocols.trials.rows import Tables
from reindicate.protocols.trials.weighting import trial_contexts
from reindicate.runners import Progress, Runner, ignore_progress, run_in_threads
from reindicate.study import Study
from reindicate.validation.rehearsals import (
    AS_IT_IS,
    RISK_RATIOS,
    Rehearsal,
    rehearse,
    with_control_as_outcome,
)
from reindicate.warehouse.results import with_verdicts
from reindicate.warehouse.stored import result_frame

# Every drug gets each effect size once, so a round plants in one drug of this many.
DRUGS_PER_PLANTING = 8
N_ROUNDS = DRUGS_PER_PLANTING * len(RISK_RATIOS)
# The fewest users of each band. The row `any` has them all.
USER_BANDS = {0: "under 1,000", 1_000: "1,000 to 2,999", 3_000: "3,000 to 9,999", 10_000: "10,000+"}


class Round(NamedTuple):
    results: list[TrialResult]
    truths: list[float | None]
    """The true risk ratio of each trial that is graded."""
    control: str | None = None
    """The negative control that stands as the outcome, if one does."""


def require_gradable(study: Study) -> None:
    if study.has_all_outcomes:
        raise ReindicateError(
            "study.yml: a report card plants effects in named outcomes; "
            "in the place of `outcomes: all`, name a few to grade"
        )
    if study.protocol.name != "new_user":
        raise ReindicateError(
            "study.yml: only new_user screens get a report card; "
            "use `reindicate validate --protocols new_user liu2021` to compare protocols"
        )


def report_card(
    cohorts: Cohorts,
    fitted: FittedModels,
    study: Study,
    progress: Progress = ignore_progress,
    runner: Runner = run_in_threads,
) -> Tables:
    """The tables `report_card` and `report_card_controls`, for the study's primary analysis."""
    require_gradable(study)
    contexts, model = trial_contexts(cohorts, fitted, study), study.analysis.propensity[0]
    tasks = [
        TrialTask(model, trial.trial_id)
        for trial in cohorts.trials
        if trial.role in ("reported", "private")
        and trial.comparator == study.comparator.strategies[0]
    ]
    if not tasks:
        raise ReindicateError(
            "no drug has a trial to grade; `reindicate screen --dry-run` says why"
        )
    first_looks = take_first_looks(contexts, tasks, runner, progress)
    audits = audit_pools(first_looks.values())
    if first_looks:
        left_out = {outcome: tuple(audit.left_out) for (_, outcome), audit in audits.items()}
        tasks = [
            replace(task, left_out=left_out, start=first_looks[model, task.trial_id].fit)
            for task in tasks
        ]
    by_trial = list(runner(rehearse, contexts, tasks))
    progress(0.7)
    rounds = [
        *_planted_rounds([each for trial in by_trial for each in trial], audits, study),
        *_control_rounds([trial[0][AS_IT_IS] for trial in by_trial], cohorts.negative_controls),
    ]
    graded = _with_verdicts(list(runner(_play, (audits, study), rounds)), study)
    progress(1)
    return {"report_card": _power(graded), "report_card_controls": _false_findings(graded)}


def _planted_rounds(rehearsals: list[Rehearsal], audits: Audits, study: Study) -> list[Round]:
    # A drug with a finding of its own may have an effect already, which would add to the planted.
    real = _judged([each[AS_IT_IS] for each in rehearsals], audits, study)
    turns = np.random.default_rng(study.analysis.seed).permutation(len(real)) % N_ROUNDS
    rounds = []
    for number in range(N_ROUNDS):
        results, truths = [], []
        for rehearsal, as_it_is, turn in zip(rehearsals, real, turns, strict=True):
            size, wait = divmod((number - turn) % N_ROUNDS, DRUGS_PER_PLANTING)
            ratio = RISK_RATIOS[size]
            is_planted = not wait and ratio in rehearsal and not as_it_is.row.get("direction")
            results.append(rehearsal[ratio if is_planted else AS_IT_IS])
            truths.append(ratio if is_planted else None)
        if any(truths):
            rounds.append(Round(results, truths))
    return rounds


def _control_rounds(results: list[TrialResult], names: list[str]) -> list[Round]:
    rounds = []
    for control, name in enumerate(names):
        trials = [trial for each in results if (trial := with_control_as_outcome(each, control))]
        truths = [AS_IT_IS if each.trial.role == "reported" else None for each in trials]
        if any(truths):
            rounds.append(Round(trials, truths, name))
    return rounds


def _judged(results: list[TrialResult], audits: Audits, study: Study) -> list[TrialResult]:
    """Judging writes into the results, and every round needs them afresh."""
    copies = [replace(each, row=dict(each.row), calibrated={}) for each in results]
    judge(copies, audits, study, periods=())
    return copies


def _play(shared: tuple[Audits, Study], round_: Round) -> list[tuple[Row, Row]]:
    """For each graded trial, its row of `effect_estimates` and how to grade it."""
    rows = []
    for result, truth in zip(_judged(round_.results, *shared), round_.truths, strict=True):
        if truth is None:
            continue
        in_class = result.secondary_rows.get("same_class")
        if in_class and result.row.get("direction") == "benefit":
            result.row["class_challenge"] = class_challenge(result, in_class)
        estimate = result.best()
        is_ok = result.row["status"] == "ok" and estimate.is_known
        grading = {
            "outcome": result.key["outcome"],
            "negative_control": round_.control,
            "planted_risk_ratio": truth,
            "n_users": result.row.get("n_users", 0),
            "covers": abs(estimate.value - math.log(truth)) <= Z_95 * estimate.error
            if is_ok
            else None,
        }
        rows.append((result.key | result.row, grading))
    return rows


def _with_verdicts(rounds: list[list[tuple[Row, Row]]], study: Study) -> pl.DataFrame:
    rows = [row for each in rounds for row in each]
    # The rounds are judged as one run, in which no two rows may share a trial's key.
    estimates = result_frame(
        "effect_estimates", (row | {"outcome": str(at)} for at, (row, _) in enumerate(rows))
    )
    schema = {
        "outcome": pl.String,
        "negative_control": pl.String,
        "planted_risk_ratio": pl.Float64,
        "n_users": pl.Int64,
        "covers": pl.Boolean,
    }
    verdicts = with_verdicts({"effect_estimates": estimates}, study)["verdict"]
    return pl.DataFrame([grading for _, grading in rows], schema).with_columns(verdicts)


def _power(graded: pl.DataFrame) -> pl.DataFrame:
    planted = graded.filter(pl.col("negative_control").is_null())
    bands = np.searchsorted(list(USER_BANDS), planted["n_users"], side="right") - 1
    band = pl.Series(list(USER_BANDS.values())).gather(bands)
    right = (
        pl.when(pl.col("planted_risk_ratio") < 1)
        .then(pl.lit("candidate"))
        .otherwise(pl.lit("harm"))
    )
    is_found = pl.col("verdict") == right
    rows = (
        pl.concat(planted.with_columns(users=each) for each in (pl.lit("any"), band))
        .group_by("outcome", "planted_risk_ratio", "users")
        .agg(
            n_drugs=pl.len(),
            n_found=is_found.sum(),
            power=is_found.mean(),
            coverage=pl.mean("covers"),
        )
    )
    return result_frame("report_card", rows.sort(pl.all()).to_dicts())


def _false_findings(graded: pl.DataFrame) -> pl.DataFrame:
    rows = (
        graded.drop_nulls("negative_control")
        .group_by("negative_control", maintain_order=True)
        .agg(
            n_trials=pl.len(),
            n_candidates=(pl.col("verdict") == "candidate").sum(),
            n_harms=(pl.col("verdict") == "harm").sum(),
            coverage=pl.mean("covers"),
        )
    )
    return result_frame("report_card_controls", rows.to_dicts())
