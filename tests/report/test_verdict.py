"""One model decides the verdict, and the report's words never claim more than it."""

import re

import pytest

from reindicate.report import formats
from reindicate.report.verdict import belief
from reindicate.study import parse_study
from reindicate.warehouse.results import with_verdicts
from reindicate.warehouse.stored import result_frame
from reindicate.warehouse.stored.templates import verdict_model
from tests.results.made_up import trial

BENEFIT = {
    "status": "ok",
    "is_primary": True,
    "direction": "benefit",
    "risk_difference": -0.05,
    "ci_lower": -0.07,
    "ci_upper": -0.03,
    "e_value": 2.34,
    "class_challenge": "held",
    "lag_challenge": "held",
}
NOTHING = dict.fromkeys(["direction", "class_challenge", "lag_challenge"])
HARM = NOTHING | {"direction": "harm", "risk_difference": 0.05}
VAST_HARM = HARM | {"ci_lower": 0.3, "ci_upper": 0.5, "risk_ratio": 3.5, "time_course": "lasts"}
FAILURES = sorted(verdict_model().status_meanings.keys() - {"ok"})
CASES = [
    ({}, "candidate", "a lead, not proof"),
    ({}, "candidate", "not calibrated"),
    ({}, "candidate", "risk ratio of 2.3 could explain it away"),
    ({"is_calibrated": True}, "candidate", "after allowing for the bias"),
    ({"has_unequal_loss": True}, "candidate", "left the database at different rates"),
    ({"class_challenge": "not_challenged"}, "candidate", "could not be checked against"),
    ({"risk_difference": None}, "candidate", "small count"),
    ({"lag_challenge": "failed"}, "doubtful", "vanished when"),
    ({"class_challenge": "failed"}, "doubtful", "vanished against"),
    ({"is_primary": False}, "doubtful", "cannot make a candidate"),
    (NOTHING, "no_clear_effect", "interval excludes zero, but"),
    (NOTHING | {"ci_upper": 0.02}, "no_clear_effect", "7.0 fewer to 2.0 more"),
    (NOTHING | {"ci_upper": 0.02}, "no_clear_effect", "below 6.2 per 100"),
    (HARM, "harm", "better comparators"),
    (HARM | {"time_course": "fades"}, "doubtful", "Late coding"),
    (VAST_HARM, "doubtful", "would have shown in the drug's trials"),
    (VAST_HARM | {"ci_lower": 0.1}, "harm", "better comparators"),
    (VAST_HARM | {"risk_ratio": 1.8}, "harm", "better comparators"),
    (VAST_HARM | {"time_course": None}, "harm", "better comparators"),
    ({"time_course": "untested"}, "candidate", "could not be tested"),
    ({"pool_audit": "not_audited"}, "candidate", "whether its comparators are inert"),
    ({"pool_audit": "mostly_flagged"}, "doubtful", "Over half"),
    ({"calibration": "screen"}, "candidate", "a lead"),
    ({"calibration": "screen", "ci_upper": 0.001}, "doubtful", "only after calibration"),
    (HARM | {"calibration": "screen"}, "doubtful", "only after calibration"),
    (NOTHING | {"mortality": "lower"}, "no_clear_effect", "lived longer"),
    ({"status": "unbalanced", "status_detail": "Age"}, "unreliable", "after weighting (Age)"),
    *(({"status": status}, "unreliable", "says nothing for or against") for status in FAILURES),
]


def judged(changes, **settings):
    rows = [trial(str(number), **BENEFIT | each) for number, each in enumerate(changes)]
    frames = {"effect_estimates": result_frame("effect_estimates", rows)}
    return with_verdicts(frames, parse_study({"name": "made up", **settings})).to_dicts()


@pytest.fixture(scope="module")
def trials():
    return judged([changes for changes, _, _ in CASES])


@pytest.mark.parametrize("case", range(len(CASES)))
def test_verdict_and_its_reason(trials, case):
    _, verdict, phrase = CASES[case]
    row = trials[case]
    assert (row["verdict"], row["is_candidate"]) == (verdict, verdict == "candidate")
    assert not re.search(r"\d", row["verdict_reason"])
    assert phrase in belief(row, {"minimum_detectable_risk_difference": 0.062}, [])


def test_a_protocol_that_looks_ahead_makes_only_doubtful_findings():
    benefit, harm = judged([{}, HARM], design={"protocol": "liu2021"})
    assert (benefit["verdict"], harm["verdict"]) == ("doubtful", "doubtful")
    assert "looks into the future" in benefit["verdict_reason"]


def test_a_candidate_admits_its_harms(trials):
    assert "higher risk of bleeding" in belief(trials[0], {}, ["bleeding"])


def test_the_effect_on_a_rare_outcome_does_not_round_to_nothing():
    rare = {"risk_difference": -0.00031, "ci_lower": -0.0005, "ci_upper": -0.00012}
    assert formats.difference(rare).replace("\N{MINUS SIGN}", "-") == "-0.031 (-0.050 to -0.012)"
