"""How clear a fall must be for an effect to fade."""

import numpy as np
import pytest
from scipy import stats

from reindicate.propensity.cohorts import Exposure, Trial
from reindicate.protocols.new_user.time_course import mark_time_courses
from reindicate.protocols.new_user.trial_result import OVERALL, LogRatio, TrialResult

ERROR = 0.1


def result(early, fall_in_errors, **row):
    trial = Trial(0, Exposure(0, "ingredient", "", "", [], [], []), "pooled", "", 0, [], slice(0))
    late = early + fall_in_errors * ERROR * 2**0.5
    values = {OVERALL: early, "early": early, "late": late}
    measured = {period: LogRatio(value, ERROR) for period, value in values.items()}
    return TrialResult(trial, 0, {}, row, passed_diagnostics=True, measured=measured)


@pytest.mark.parametrize(
    ("n_others", "spread", "fall", "expected"),
    [
        (39, 1, 1.8, "untested"),
        (39, 1, 2.1, "fades"),
        (39, 1.6, 1.8, "fades"),
        (39, 1.6, 1.5, "untested"),
        (7, 1, 1.8, "fades"),
    ],
)
def test_a_smaller_fall_counts_unless_many_drugs_are_steady(n_others, spread, fall, expected):
    falls = spread * stats.norm.ppf((np.arange(n_others) + 0.5) / n_others)
    finding, others = result(-0.3, fall, direction="benefit"), [result(0, z) for z in falls]
    mark_time_courses([finding, *others])
    assert finding.row["time_course"] == expected
    assert not any(each.row for each in others)
