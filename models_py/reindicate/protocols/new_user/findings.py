"""From separate trials to a screen: q-values, findings, and the estimates to read them by."""

import math

import numpy as np

from reindicate.estimators.arrays import two_sided_p
from reindicate.estimators.contrasts import wald_ratio
from reindicate.estimators.discovery import q_values, selective_z
from reindicate.estimators.shrinkage import shrunk
from reindicate.protocols.new_user.trial_result import OVERALL, TrialResult
from reindicate.protocols.new_user.trial_tables import interval_columns
from reindicate.protocols.trials.descriptions import Row

# With fewer drugs, a screen says nothing of how large effects tend to be.
MIN_DRUGS_TO_SHRINK = 3


def add_calibrated_columns(result: TrialResult) -> None:
    for period, log_ratio in result.calibrated.items():
        ratio = wald_ratio(*log_ratio)
        if period == OVERALL:
            result.row |= interval_columns(ratio, "calibrated_risk_ratio", "calibrated")
            result.row |= {"is_calibrated": True, "calibrated_p_value": ratio.p_value}
        elif math.isfinite(result.period_rows[period]["hazard_ratio"]):
            columns = interval_columns(ratio, "calibrated_hazard_ratio", "calibrated")
            result.period_rows[period] |= columns


def mark_findings(results: list[TrialResult], fdr: float) -> None:
    """`results` are all the trials of one comparator strategy and one propensity model."""
    p_values, directions = np.array([_test(each) for each in results]).T
    q = q_values(p_values, directions)
    is_finding = q < fdr
    z = selective_z(is_finding, directions, fdr)
    for number, result in enumerate(results):
        result.row["q_value"] = q[number]
        if result.row["status"] == "ok":
            result.row |= adjusted_difference(result, z[number])
        if is_finding[number]:
            result.row["direction"] = "benefit" if directions[number] < 0 else "harm"


def _test(result: TrialResult) -> tuple[float, float]:
    """The p-value that decides, and the sign of the effect. A failed trial has neither."""
    if result.row["status"] != "ok":
        return 1, 0
    if result.is_tested_by_ratio:
        value, error = result.best()
        return two_sided_p(value / error), np.sign(value)
    return result.row["p_value"], np.sign(result.row["risk_difference"])


def adjusted_difference(result: TrialResult, z: float) -> Row:
    """The risk difference that the test is of, with an interval that agrees with the test."""
    contrast = result.contrast
    assert contrast, "a trial that is ok has both arms"
    if result.is_tested_by_ratio:
        value, error = result.best()
        # Comparators with no events were given half of one.
        risk = contrast.comparators.value or 0.5 / contrast.comparators.size
        limits = value + z * error * np.array([0, -1, 1])
        difference, lower, upper = np.minimum(risk * np.expm1(limits), 1 - risk)
    else:
        difference, (lower, upper) = result.row["risk_difference"], contrast.difference_interval(z)
    return {
        "adjusted_risk_difference": difference,
        "adjusted_ci_lower": lower,
        "adjusted_ci_upper": upper,
    }


def add_shrunk_ratios(results: list[TrialResult]) -> None:
    """`results` are the trials of one outcome, comparator strategy and propensity model."""
    believed = [each for each in results if each.row["status"] == "ok" and each.best().is_known]
    if len(believed) >= MIN_DRUGS_TO_SHRINK:
        log_ratios = shrunk(*np.array([each.best() for each in believed]).T)
        for result, log_ratio in zip(believed, log_ratios, strict=True):
            result.row["shrunk_risk_ratio"] = math.exp(log_ratio)
