"""Each artefact is planted in real cohorts, and must not become a confident finding."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from reindicate.propensity import FittedModels
from reindicate.propensity.cohorts import FollowUpEnd
from reindicate.protocols import estimate_study
from reindicate.protocols.new_user import trial_runs, trial_tables
from reindicate.warehouse.results import with_verdicts
from tests.trials.changes import only, row, trial_of, users_of


def verdict_of(name, cohorts, scores, study):
    return row(with_verdicts(estimate_study(cohorts, scores, study), study), name)


def with_events(cohorts, rows, day=None):
    """Those of `rows` who had no event get one, on `day` or at random in their follow-up."""
    events = cohorts.event_day.copy()
    rows = rows[events[rows, 0] == 0]
    events[rows, 0] = day or np.random.default_rng(0).integers(cohorts.follow_up_days[rows]) + 1
    return replace(cohorts, event_day=events)


def drugs(*numbers):
    return [f"drug{number:02}" for number in numbers]


def ending_at_once(cohorts, rows, end):
    days, ends, events = (
        each.copy() for each in (cohorts.follow_up_days, cohorts.follow_up_end, cohorts.event_day)
    )
    days[rows], ends[rows], events[rows] = 1, end, np.minimum(events[rows], 0)
    return replace(cohorts, follow_up_days=days, follow_up_end=ends, event_day=events)


def test_a_drug_whose_users_leave_the_data_is_flagged(cohorts, scores, study):
    gone = users_of(cohorts, "drug06")[::2]
    changed = ending_at_once(only(cohorts, "drug06"), gone, FollowUpEnd.DISENROLLED)
    estimate = verdict_of("drug06", changed, scores, study)
    assert estimate["has_unequal_loss"] and estimate["verdict"] == "no_clear_effect"


@pytest.mark.parametrize(("kills", "reason"), [(True, "died sooner"), (False, "lived longer")])
def test_a_drug_that_kills_or_saves_lives_is_no_benefit_and_no_harm(
    cohorts, scores, study, kills, reason
):
    is_user = np.isin(np.arange(len(cohorts.person)), users_of(cohorts, "drug06"))
    dying = np.flatnonzero(is_user == kills)[::2]
    changed = ending_at_once(only(cohorts, "drug06"), dying, FollowUpEnd.DEATH)
    estimate = verdict_of("drug06", changed, scores, study)
    assert estimate["p_value"] < 0.001 and (estimate["risk_difference"] < 0) == kills
    assert (estimate["status"], estimate["verdict"]) == ("competing_death", "unreliable")
    assert reason in estimate["verdict_reason"]


def test_beside_a_drug_that_kills_the_others_are_not_said_to_save_lives(cohorts, scores, study):
    is_without_event = cohorts.event_day[:, 0] == 0
    risk = np.full(len(cohorts.person), 0.04)
    risk[users_of(cohorts, "drug06")] = 1
    dies = is_without_event & (np.random.default_rng(0).random(len(risk)) < risk)
    ends = np.where(dies, FollowUpEnd.DEATH, cohorts.follow_up_end).astype(np.uint8)
    days = np.where(dies, cohorts.follow_up_days - 1, cohorts.follow_up_days).clip(1)
    changed = replace(only(cohorts, *drugs(4, 5, 6, 7)), follow_up_end=ends, follow_up_days=days)
    tables = estimate_study(changed, scores, study)
    deaths = row(tables["secondary_estimates"], "drug04", analysis="death")
    assert deaths["p_value"] < 0.001 and deaths["risk_difference"] < 0
    marked = tables["effect_estimates"]["drug_name", "mortality"].drop_nulls()
    assert marked.rows() == [("drug06", "higher")]


@pytest.mark.parametrize("is_benefit", [True, False])
def test_an_effect_confined_to_the_first_weeks_is_doubtful_unless_acute(
    cohorts, scores, study, is_benefit
):
    is_user = np.isin(np.arange(len(cohorts.person)), users_of(cohorts, "drug07"))
    early = np.flatnonzero((is_user != is_benefit) & (cohorts.event_day[:, 0] == 0))[::5]
    lagged = cohorts.lagged_event_day.copy()
    lagged[early] = -1
    changed = replace(
        with_events(only(cohorts, "drug07"), early, day=1),
        lagged_event_day=lagged,
        member_days_on_treatment=cohorts.follow_up_days[cohorts.member_rows],
    )
    estimate = verdict_of("drug07", changed, scores, study)
    assert (estimate["verdict"], estimate["time_course"]) == ("doubtful", "fades")
    assert estimate["lag_challenge"] == ("failed" if is_benefit else None)
    assert "Late coding" in estimate["verdict_reason"] and "acute" in estimate["verdict_reason"]

    outcomes = [study.outcomes[0].model_copy(update={"acute": True})]
    acute = verdict_of("drug07", changed, scores, study.model_copy(update={"outcomes": outcomes}))
    assert acute["direction"] == estimate["direction"] and acute["time_course"] is None
    assert "faded" not in acute["verdict_reason"] and acute["lag_challenge"] is None
    assert is_benefit or acute["verdict"] == "harm"


def test_a_lag_moves_the_periods_so_that_fading_can_still_be_seen(cohorts, scores, study):
    events = cohorts.event_day.copy()
    events[(events > 0) & (events <= 200)] = -1
    users = users_of(cohorts, "drug07")
    changed = replace(
        only(cohorts, "drug07"),
        event_day=events,
        member_days_on_treatment=cohorts.follow_up_days[cohorts.member_rows],
    )
    changed = with_events(changed, users[cohorts.follow_up_days[users] > 230][::4], day=230)
    outcomes = [study.outcomes[0].model_copy(update={"lag_days": 200})]
    estimate = verdict_of(
        "drug07", changed, scores, study.model_copy(update={"outcomes": outcomes})
    )
    assert (estimate["direction"], estimate["time_course"]) == ("harm", "fades")


def test_a_verdict_stands_and_says_so_where_nobody_stays_on_the_drug(cohorts, scores, study):
    days = np.minimum(cohorts.member_days_on_treatment, 30)
    brief = replace(only(cohorts, "drug00"), member_days_on_treatment=days)
    estimate = verdict_of("drug00", brief, scores, study)
    assert (estimate["verdict"], estimate["time_course"]) == ("candidate", "untested")
    assert "could not be tested" in estimate["verdict_reason"]


@pytest.mark.parametrize(("users_risk", "verdict"), [(0.11, "no_clear_effect"), (0.2, "candidate")])
@pytest.mark.parametrize("way", [1, -1])
def test_one_trials_controls_widen_its_interval_and_never_move_it(
    cohorts, scores, study, users_risk, verdict, way
):
    risk = np.full(len(cohorts.person), 0.2)
    risk[users_of(cohorts, "drug00")] *= (users_risk / 0.2) ** way
    has_event = np.random.default_rng(0).random((len(risk), 20)) < risk[:, None]
    changed = replace(
        only(cohorts, "drug00"),
        negative_controls=[f"control {number}" for number in range(20)],
        event_day=np.hstack(
            [cohorts.event_day[:, :1], has_event * ((cohorts.follow_up_days[:, None] + 1) // 2)]
        ),
    )
    estimate = verdict_of("drug00", changed, scores, study)
    assert estimate["p_value"] < 1e-4 and estimate["calibration"] == "trial"
    assert estimate["calibrated_risk_ratio"] == pytest.approx(estimate["risk_ratio"])
    assert estimate["calibrated_ci_upper"] >= estimate["rr_ci_upper"]
    assert estimate["verdict"] == verdict
    assert (estimate["adjusted_ci_upper"] < 0) == (verdict == "candidate")


def test_harmful_comparators_are_left_out_of_the_pool(cohorts, scores, study):
    harmful = drugs(*range(10, 15))
    harmed = np.concatenate([users_of(cohorts, name)[::4] for name in harmful])
    tables = estimate_study(with_events(cohorts, harmed), scores, study)
    audit = dict(tables["comparator_audit"]["drug_name", "reason"].rows())
    assert audit["drug00"] == "lowers" and {audit[name] for name in harmful} == {"raises"}
    whole = row(tables["secondary_estimates"], "drug08", analysis="whole_pool")
    assert whole["p_value"] < 1e-4 and whole["risk_difference"] < 0
    inert = row(with_verdicts(tables, study), "drug08")
    assert inert["ci_lower"] < 0 < inert["ci_upper"] and inert["verdict"] == "no_clear_effect"
    pool = tables["comparator_pools"].filter(drug_name="drug08")["comparator_drug_name"]
    assert not set(pool) & set(audit)
    excluded = row(tables["trial_exclusions"], "drug08")
    n_sampled = (~cohorts.member_is_user[trial_of(cohorts, "drug08").members]).sum()
    assert n_sampled == inert["n_comparators"] + sum(
        excluded[f"n_comparators_{why}"] for why in ("left_out", "prior_outcome")
    )


def test_a_comparator_that_cannot_be_audited_makes_no_candidates_of_the_rest(
    cohorts, scores, study
):
    harmed = np.concatenate([users_of(cohorts, name)[::2] for name in drugs(12, 13, 14)])
    changed = with_events(only(cohorts, *drugs(4, 5, 6, 7, 8)), harmed)
    estimates = with_verdicts(estimate_study(changed, scores, study), study)
    assert (estimates["direction"] == "benefit").all()
    assert set(estimates["verdict", "pool_audit"].rows()) == {("doubtful", "like_other_drugs")}


def test_findings_are_doubtful_where_most_drugs_move_the_outcome(cohorts, scores, study):
    harmed = [users_of(cohorts, "drug12")[::2], users_of(cohorts, "drug13")[::5]]
    changed = with_events(only(cohorts, *drugs(0, 8, 12, 13)), np.concatenate(harmed))
    estimate = verdict_of("drug00", changed, scores, study)
    assert (estimate["verdict"], estimate["pool_audit"]) == ("doubtful", "mostly_flagged")


def test_one_failed_trial_does_not_stop_the_others(cohorts, scores, study):
    logits = scores.models["lstm"].member_logits.copy()
    logits[trial_of(cohorts, "drug08").members] = np.nan
    broken = FittedModels({"lstm": replace(scores.models["lstm"], member_logits=logits)})
    estimates = estimate_study(only(cohorts, "drug08", "drug09"), broken, study)["effect_estimates"]
    assert dict(estimates["drug_name", "status"].rows()) == {"drug08": "failed", "drug09": "ok"}


@pytest.mark.parametrize(
    ("module", "analysis"), [(trial_tables, "subgroup_rows"), (trial_runs, "estimate_periods")]
)
def test_a_side_analysis_fails_alone_and_a_fault_in_it_is_not_swallowed(
    cohorts, scores, study, monkeypatch, module, analysis
):
    one = only(cohorts, "drug00")
    expected = verdict_of("drug00", one, scores, study)
    monkeypatch.setattr(module, analysis, lambda *_: 1 / 0)
    estimate = verdict_of("drug00", one, scores, study)
    assert estimate["risk_difference"] == expected["risk_difference"]
    assert estimate["verdict"] == "candidate"
    assert estimate["failed_analyses"] in estimate["verdict_reason"]
    monkeypatch.setattr(module, analysis, lambda *_: [][0])
    with pytest.raises(IndexError):
        estimate_study(one, scores, study)


def test_trials_of_a_handful_of_people_get_a_status_and_never_an_error(cohorts, scores, study):
    rng = np.random.default_rng(0)
    whole, model = trial_of(cohorts, "drug02"), scores.models["lstm"]
    is_user = cohorts.member_is_user[whole.members]
    sizes = [(users, others) for users in (0, 1, 2, 7, 60) for others in (0, 1, 3, 60)]
    members = [
        whole.members.start
        + np.sort(
            np.append(
                rng.choice(np.flatnonzero(is_user), users, replace=False),
                rng.choice(np.flatnonzero(~is_user), others, replace=False),
            )
        )
        for users, others in sizes
    ]
    bounds = np.cumsum([0, *map(len, members)]).tolist()
    kept = np.concatenate(members)
    trials = [
        replace(
            whole,
            trial_id=number,
            members=slice(*bounds[number : number + 2]),
            comparator=f"size {number}",
        )
        for number in range(len(sizes))
    ]
    tiny = replace(cohorts.with_members(kept), trials=trials)
    fitted = FittedModels({"lstm": replace(model, member_logits=model.member_logits[kept])})
    estimates = estimate_study(tiny, fitted, study)["effect_estimates"]
    assert len(estimates) == len(sizes) and "failed" not in estimates["status"]
    assert estimates.filter(pl.col("failed_analyses").is_not_null()).is_empty()
    assert "ok" not in estimates["status"][:-1]
