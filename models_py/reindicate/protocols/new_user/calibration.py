"""Allow for the bias that negative controls reveal, in the trials of one outcome and comparator.

Controls can be biased the same way as an outcome, or the other way: people who seek care have
fewer strokes, and more warts removed. Only a screen of many drugs can show which. With few, the
controls widen an interval and leave its estimate where it is.
"""

import math
from collections import defaultdict

import numpy as np

from reindicate.estimators.arrays import Array
from reindicate.estimators.bias_factors import bias_scores
from reindicate.estimators.screen_bias import N_DRAWS, screen_bias
from reindicate.protocols.new_user.negative_controls import MIN_CONTROLS, Controls
from reindicate.protocols.new_user.time_course import fall
from reindicate.protocols.new_user.trial_result import OVERALL, LogRatio, TrialResult

MIN_REFERENCE_DRUGS = 20
MAX_STEADY_FALL = 2.0
# A trial's own controls widen it by their likeliest bias. If they are few, or the screen has
# explained what it can, most of that is noise, and they widen it only by bias that is evident.
LIKELIEST, EVIDENT = 0.4, 0.01
MIN_CONTROLS_FOR_LIKELIEST = 20


def calibrate(
    results: list[TrialResult], periods: tuple[str, ...] = (OVERALL,), n_draws: int = N_DRAWS
) -> None:
    """Fill in each result's `calibrated` log ratios, and how they were calibrated."""
    results = [each for each in results if each.controls and each.best().is_known]
    _calibrate_across_screen(results, periods, n_draws)
    for result in results:
        if OVERALL in result.calibrated:
            result.row["calibration"] = "screen"
        if result.controls and (null := result.controls.null):
            result.row.setdefault("calibration", "trial")
            has_many = result.controls.n_estimable >= MIN_CONTROLS_FOR_LIKELIEST
            squared_bias = null.squared_bias(LIKELIEST if has_many else EVIDENT)
            for period in result.measured.keys() & set(periods):
                value, error = result.measured[period]
                widened = LogRatio(value, math.sqrt(error**2 + squared_bias))
                result.calibrated.setdefault(period, widened)


def _calibrate_across_screen(
    results: list[TrialResult], periods: tuple[str, ...], n_draws: int
) -> None:
    controls = [each.controls for each in results if each.controls]
    has_controls = np.array([each.n_estimable >= MIN_CONTROLS for each in controls], bool)
    is_reference = has_controls & np.array([each.has_a_say for each in results], bool)
    # Against a named comparator, what all drugs have in common may be that comparator's effect.
    if is_reference.sum() < MIN_REFERENCE_DRUGS or results[0].trial.comparator == "named":
        return
    errors = np.array([each.errors for each in controls])
    scores = bias_scores(np.array([each.log_ratios for each in controls]), errors, is_reference)
    nulls = [Controls(*each).null for each in zip(scores.residuals, errors, strict=True)]
    unexplained = np.array([null.squared_bias(EVIDENT) if null else 0 for null in nulls])
    is_related = _share_a_class(results)
    # The bias of late coding shows in a drug's own time course, and says nothing of other drugs.
    is_steady = ~(np.abs([fall(each) for each in results]) > MAX_STEADY_FALL)

    for period in periods:
        values, errors = np.array([each.measured.get(period, LogRatio()) for each in results]).T
        is_known = np.isfinite(values)
        has_enough = is_known & (
            (~is_related & is_reference & is_known).sum(axis=1) >= MIN_REFERENCE_DRUGS
        )
        if not has_enough.any():
            continue
        errors = np.sqrt(np.square(errors) + unexplained)
        is_taught_by = is_reference & is_known & (is_steady | (period != OVERALL))
        bias = screen_bias(values, errors, scores, is_taught_by, is_related, n_draws)
        for row in np.flatnonzero(has_enough):
            error = math.sqrt(errors[row] ** 2 + bias.variance[row])
            results[row].calibrated[period] = LogRatio(float(values[row] - bias.mean[row]), error)


def _share_a_class(results: list[TrialResult]) -> Array:
    """Trials by trials."""
    members = defaultdict(list)
    for number, result in enumerate(results):
        for code in result.trial.exposure.classes:
            members[code].append(number)
    is_shared = np.zeros((len(results), len(results)), bool)
    for numbers in members.values():
        is_shared[np.ix_(numbers, numbers)] = True
    return is_shared
