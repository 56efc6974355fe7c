"""The words must never claim more than the numbers."""

import pytest

from reindicate.report import formats
from reindicate.report.verdict import STATUSES, Verdict, belief, judge
from reindicate.warehouse.stored import frame_schema

HIT = dict.fromkeys(frame_schema("effect_estimates")) | {
    "protocol": "new_user",
    "comparator": "pooled",
    "status": "ok",
    "is_candidate": True,
    "risk_difference": -0.05,
    "ci_lower": -0.07,
    "ci_upper": -0.03,
    "q_value": 0.001,
    "e_value": 2.34,
    "challenge": "held",
    "class_challenge": "held",
    "lag_challenge": "held",
}
NO_HIT = dict.fromkeys(["is_candidate", "challenge", "class_challenge", "lag_challenge"])


def words(changes, harms=(), harmful_share=0):
    estimate = HIT | changes
    verdict = judge(estimate, fdr=0.05)
    diagnostics = {"minimum_detectable_risk_difference": 0.062}
    return verdict, belief(estimate, diagnostics, verdict, list(harms), harmful_share)


@pytest.mark.parametrize(
    ("changes", "verdict", "phrase"),
    [
        ({}, Verdict.CANDIDATE, "A lead, not proof"),
        ({}, Verdict.CANDIDATE, "not calibrated"),
        ({}, Verdict.CANDIDATE, "risk ratio of 2.3 could explain it away"),
        ({"is_calibrated": True}, Verdict.CANDIDATE, "after allowing for the bias"),
        ({"has_unequal_loss": True}, Verdict.CANDIDATE, "left the database at different rates"),
        ({"class_challenge": "not_challenged"}, Verdict.CANDIDATE, "could not be checked against"),
        ({"challenge": "failed", "lag_challenge": "failed"}, Verdict.DOUBTFUL, "vanished when"),
        ({"protocol": "liu2021"}, Verdict.DOUBTFUL, "looks into the future"),
        (NO_HIT, Verdict.LOWER_RISK, "cannot make a candidate"),
        (NO_HIT | {"q_value": 0.05}, Verdict.UNCLEAR, "excludes zero, but that could be chance"),
        (NO_HIT | {"q_value": 1, "ci_upper": 0.02}, Verdict.UNCLEAR, "7.0 fewer to 2.0 more"),
        (NO_HIT | {"q_value": 1, "ci_upper": 0.02}, Verdict.UNCLEAR, "below 6.2 per 100"),
        (NO_HIT | {"risk_difference": 0.05}, Verdict.HIGHER_RISK, "comparators that protect"),
        (NO_HIT | {"risk_difference": None}, Verdict.WITHHELD, "small count"),
        (
            NO_HIT | {"status": "failed", "risk_difference": None},
            Verdict.NO_ESTIMATE,
            "No estimate",
        ),
        (NO_HIT | {"status": "unbalanced", "status_detail": "Age"}, Verdict.UNRELIABLE, "(Age)"),
    ],
)
def test_verdict_and_its_reason(changes, verdict, phrase):
    found, sentence = words(changes)
    assert found is verdict
    assert phrase in sentence


@pytest.mark.parametrize("status", sorted(STATUSES.keys() - {"ok"}))
def test_a_failed_diagnostic_outweighs_any_q_value(status):
    verdict, sentence = words(NO_HIT | {"status": status, "q_value": 1e-9})
    assert verdict is Verdict.UNRELIABLE
    assert sentence.startswith("Do not rely on this estimate.")
    assert STATUSES[status] in sentence


def test_a_candidate_admits_its_harms_and_its_harmful_comparators():
    _, sentence = words({}, harms=["bleeding"], harmful_share=0.3)
    assert "higher risk of bleeding" in sentence
    assert "30% of its comparators" in sentence
    assert "comparators took" not in words({}, harmful_share=0.02)[1]


def test_the_effect_on_a_rare_outcome_does_not_round_to_nothing():
    rare = {"risk_difference": -0.00031, "ci_lower": -0.0005, "ci_upper": -0.00012}
    assert formats.difference(rare).replace("\N{MINUS SIGN}", "-") == "-0.031 (-0.050 to -0.012)"
