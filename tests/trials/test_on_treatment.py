"""Follow-up on treatment as the primary analysis."""

from dataclasses import replace

import numpy as np
import pytest

from reindicate.propensity import FittedModels
from reindicate.propensity.follow_up_risk import risk_changes
from reindicate.propensity.histories import Stream
from reindicate.protocols import estimate_study
from reindicate.warehouse.results import with_verdicts
from tests.trials.changes import only, row, users_of

HORIZON = 730


def on_treatment(cohorts, scores, study):
    design = study.design.model_copy(update={"follow_up": "on_treatment"})
    model = scores.models["lstm"]
    model = replace(model, risk_changes=risk_changes(cohorts, HORIZON, model.log_hazards))
    return FittedModels({"lstm": model}), study.model_copy(update={"design": design})


@pytest.fixture(scope="module")
def worsening(cohorts):
    """People worsen, which one code records, and then fall ill at eight times the rate.

    No drug does anything, but drug05's users stop it a month after they worsen.
    """
    rng, n = np.random.default_rng(0), len(cohorts.person)
    worsens = np.ceil(rng.exponential(900, n)).astype(int)
    early = rng.exponential(6000, n)
    falls_ill = np.ceil(np.where(early < worsens, early, worsens + rng.exponential(750, n)))
    stops = np.ceil(rng.exponential(2000, n))
    users = users_of(cohorts, "drug05")
    stopping = users[rng.random(len(users)) < 0.7]
    stops[stopping] = np.minimum(stops, worsens + 31)[stopping]
    event_day = cohorts.event_day.copy()
    event_day[:, 0] = falls_ill * (falls_ill <= cohorts.follow_up_days)
    rows = np.arange(n)
    histories = replace(
        cohorts.histories,
        diagnoses=Stream.from_events(rows, cohorts.histories.day + worsens, np.zeros(n, int), n),
        prescriptions=Stream.from_events(*[np.empty(0, int)] * 3, n),
        history=rows,
    )
    days = np.minimum(stops, HORIZON).astype(np.uint16)[cohorts.member_rows]
    changed = replace(cohorts, event_day=event_day, histories=histories)
    return replace(only(changed, "drug05"), member_days_on_treatment=days), worsens


def test_a_risk_changes_only_once_its_code_has_been_recorded(worsening, scores):
    cohorts, worsens = worsening
    [changes] = risk_changes(cohorts, HORIZON, scores.models["lstm"].log_hazards)
    is_known = worsens <= 30 * np.arange(len(changes))[:, None]
    assert not changes[~is_known].any()
    assert changes[is_known].mean(dtype=float) == pytest.approx(np.log(8), abs=0.25)


def test_stopping_when_worse_is_no_benefit_once_follow_up_is_weighted(worsening, scores, study):
    cohorts, _ = worsening
    usual = estimate_study(cohorts, scores, study)
    baseline_weights = row(usual["secondary_estimates"], "drug05", analysis="per_protocol")
    fitted, study = on_treatment(cohorts, scores, study)
    tables = estimate_study(cohorts, fitted, study)
    estimate = row(with_verdicts(tables, study), "drug05")
    assert baseline_weights["ci_upper"] < 0
    assert estimate["events_users"] == baseline_weights["events_users"]
    assert abs(estimate["risk_difference"]) < abs(baseline_weights["risk_difference"]) / 2
    assert estimate["hr_ci_lower"] < 1 < estimate["hr_ci_upper"]
    assert estimate["verdict"] == "no_clear_effect"
    whole = row(tables["secondary_estimates"], "drug05", analysis="intention_to_treat")
    assert whole["risk_difference"] == pytest.approx(
        usual["effect_estimates"]["risk_difference"][0]
    )
