"""Try every benefit again, in the ways most likely to show that it is an artefact."""

import math

from reindicate.protocols.new_user.emulation import Emulation, outcome_balance
from reindicate.protocols.new_user.time_course import MIN_RETAINED_EFFECT, Z_ONE_SIDED
from reindicate.protocols.new_user.trial_result import TrialResult
from reindicate.protocols.trials.descriptions import Row
from reindicate.protocols.trials.rows import NUMERICAL_ERRORS, failure
from reindicate.protocols.trials.weighting import Contexts, trial_population, weighted_population
from reindicate.runners import Runner

WORST_FIRST = ("failed", "not_challenged", "held")


def challenge_benefits(contexts: Contexts, results: list[TrialResult], runner: Runner) -> None:
    benefits = [
        each
        for each in results
        if each.row["is_primary"] and each.row.get("direction") == "benefit"
    ]
    if not benefits:
        return
    study = contexts[benefits[0].key["propensity_model"]].study
    for result, in_class in zip(benefits, against_classes(contexts, benefits, runner), strict=True):
        record_challenges(result, in_class, study.outcomes[result.outcome].acute)


def against_classes(contexts: Contexts, results: list[TrialResult], runner: Runner) -> list[Row]:
    """Each primary result's drug against its own class."""
    model = results[0].key["propensity_model"]
    class_trials = {
        trial.exposure.exposure_id: trial.trial_id
        for trial in contexts[model].cohorts.trials
        if trial.comparator == "same_class"
    }
    tasks = [
        (model, class_trials[each.trial.exposure.exposure_id], each.outcome) for each in results
    ]
    return list(runner(_against_class, contexts, tasks))


def record_challenges(result: TrialResult, in_class: Row, is_acute: bool) -> None:
    result.secondary_rows["same_class"] = in_class
    challenges = {"class_challenge": class_challenge(result, in_class)}
    if not is_acute:
        challenges["lag_challenge"] = _lag_challenge(result)
    result.row |= challenges | {"challenge": min(challenges.values(), key=WORST_FIRST.index)}


def _against_class(contexts: Contexts, task: tuple[str, int, int]) -> Row:
    model, trial_id, outcome = task
    context = contexts[model]
    try:
        shared = weighted_population(trial_population(context, context.cohorts.trials[trial_id]))
        return Emulation(outcome_balance(shared, outcome)).summary()
    except NUMERICAL_ERRORS as error:
        return {"status": failure(error)["status"]}


def class_challenge(result: TrialResult, in_class: Row) -> str:
    """A class is a small pool, so it fails a drug only when the loss is more than chance."""
    kept = _risk_reduction(in_class)
    if math.isnan(kept):
        return "not_challenged"
    # Classmates share much of a drug's bias, so they cannot show the part that calibration removed.
    benefit = min(_risk_reduction(result.row), -math.expm1(result.best().value))
    if kept >= MIN_RETAINED_EFFECT * benefit:
        return "held"
    error = in_class["standard_error"] / in_class["risk_comparators"]
    return "failed" if benefit - kept > Z_ONE_SIDED * error else "not_challenged"


def _lag_challenge(result: TrialResult) -> str:
    kept = _risk_reduction(result.secondary_rows.get("lagged", {}))
    if math.isnan(kept):
        return "not_challenged"
    return "held" if kept >= MIN_RETAINED_EFFECT * _risk_reduction(result.row) else "failed"


def _risk_reduction(row: Row) -> float:
    if row.get("status") != "ok" or not row["risk_comparators"]:
        return math.nan
    return -row["risk_difference"] / row["risk_comparators"]
