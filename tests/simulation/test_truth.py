"""The truth against oracles that share none of its arithmetic, and how hard the claims are."""

from dataclasses import replace
from datetime import timedelta

import numpy as np
import polars as pl
import pytest
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression

from reindicate.errors import ReindicateError
from reindicate.simulation.claims import DIAGNOSES, record_claims
from reindicate.simulation.conditions import CONFOUNDING
from reindicate.simulation.counterfactuals import TrialDrugs, true_effects, true_totals
from reindicate.simulation.prescribing import FREE, NO_DRUG
from reindicate.simulation.settings import Settings
from reindicate.simulation.timeline import FIRST_DATE, HORIZON, NEVER
from reindicate.simulation.world import World


def truth_of(world, trials, members, estimand="att"):
    return true_effects(true_totals(world, trials, members, estimand))


def starts(world, lives):
    """Lone starts after a year's enrolment, with each drug's chance and the uncensored fate."""
    event_times, people, day = world.event_times(lives), lives.histories.people, lives.visits.day
    is_lone = (day[:, :, None] == day[:, None, :]).sum(axis=2) == 1
    person, visit = np.nonzero(
        is_lone
        & (lives.drugs != NO_DRUG)
        & (day >= people.entry[:, None] + 365)
        & (day < np.minimum(people.exit, event_times.death)[:, None])
        & (day < event_times.outcomes[0][:, None])
    )
    earlier = np.where(np.arange(day.shape[1]) < visit[:, None], lives.drugs[person], NO_DRUG)
    utility = world.prescriber.utility(lives.histories)[lives.visits.position[person, visit]]
    return pl.DataFrame(
        {
            "person": person,
            "visit": visit,
            "person_id": lives.person_ids[person],
            "day": day[person, visit],
            "drug": lives.drugs[person, visit],
            "chance": softmax(utility + world.prescriber.pull(earlier), axis=1),
            "event": has_event(world, event_times, person, day[person, visit]),
        }
    ).with_columns(index_date=pl.lit(FIRST_DATE) + pl.duration(days="day"))


def has_event(world, event_times, person, day):
    onset = event_times.outcomes[0][person]
    dies_first = world.settings.records_death & (event_times.death[person] < onset)
    return (onset <= day + HORIZON) & ~dies_first


def pooled_trials(world, rows):
    drugs = range(world.formulary.size)
    trials, members = {}, []
    for drug in drugs:
        eligible = rows.filter(pl.col("chance").arr.get(drug).is_between(0, 0.9, "none"))
        is_user = eligible["drug"] == drug
        others = [other for other in drugs if other != drug]
        trials[drug] = TrialDrugs(
            [drug], others, users_per_comparator=is_user.sum() / (~is_user).sum()
        )
        members.append(eligible.with_columns(trial_id=drug, is_user=is_user))
    return trials, pl.concat(members)


def weighted_difference(members, drug, estimand):
    """Weighting by the true propensity, with its standard error as if rows were independent."""
    rows = members.filter(trial_id=drug)
    is_user, event = rows["is_user"].to_numpy(), rows["event"].to_numpy()
    chance = rows["chance"].arr.get(drug).to_numpy()
    odds = chance / (1 - chance) * (~is_user).sum() / is_user.sum() / 3
    tilt = {"att": odds, "ate": 1 + odds, "overlap": odds / (1 + odds)}[estimand]
    weight = tilt / np.where(is_user, odds, 1)
    risks, variance = [], 0
    for arm in (is_user, ~is_user):
        share = weight[arm] / weight[arm].sum()
        risks.append(share @ event[arm])
        variance += np.sum((share * (event[arm] - risks[-1])) ** 2)
    return risks[0] - risks[1], np.sqrt(variance)


@pytest.fixture(scope="module")
def planted():
    settings = Settings(
        people=60_000, drugs=12, effects=True, lethal_drug=True, negative_controls=0, format="omop"
    )
    world = World(settings)
    rows = pl.concat(starts(world, world.lives(chunk)) for chunk in range(world.n_chunks))
    return world, *pooled_trials(world, rows)


@pytest.mark.parametrize("estimand", ["att", "ate", "overlap"])
def test_weighting_by_the_true_propensity_recovers_the_truth(planted, estimand):
    world, trials, members = planted
    first_chunk = members.filter(pl.col("person_id") <= 5_000)
    truth = truth_of(world, trials, first_chunk, estimand)["true_risk_difference"].to_numpy()
    estimate, error = np.transpose(
        [weighted_difference(members, drug, estimand) for drug in trials]
    )
    assert np.abs(truth / error).max() > 10
    assert np.sqrt(np.mean(((estimate - truth) / error) ** 2)) < 1.6


def test_inert_drugs_are_not_at_zero_when_their_comparators_harm():
    world = World(Settings(people=3_000, drugs=12, many_harms=True, negative_controls=0))
    trials, members = pooled_trials(world, starts(world, world.lives(0)))
    truth = truth_of(world, trials, members, "att")["true_risk_difference"].to_numpy()
    is_inert = world.effects.hazard_ratios[:-1, 0] == 1
    assert (truth[is_inert] < -0.01).all()
    assert (truth[~is_inert] > 0.02).all()


@pytest.mark.parametrize("estimand", ["att", "ate"])
def test_the_truth_against_part_of_a_pool_is_that_of_a_trial_with_only_that_part(planted, estimand):
    world, trials, members = planted
    ratios = world.effects.hazard_ratios[:-1, 0]
    harmful = np.flatnonzero(ratios > 1).tolist()
    members = members.filter(pl.col("person_id") <= 5_000)
    totals = true_totals(world, trials, members, estimand)
    left_out = pl.DataFrame({"comparator_id": [world.formulary.ids[drug] for drug in harmful]})
    smaller = {
        at: replace(trial, comparators=np.setdiff1d(trial.comparators, harmful))
        for at, trial in trials.items()
    }
    remaining = members.filter(pl.col("is_user") | ~pl.col("drug").is_in(harmful))
    direct = truth_of(world, smaller, remaining, estimand)
    for column, tolerance in (("true_risk_difference", 0.004), ("true_risk_ratio", 0.03)):
        expected = pytest.approx(direct[column].to_numpy(), abs=tolerance)
        assert true_effects(totals, left_out)[column].to_numpy() == expected
        assert true_effects(totals)[column].to_numpy() != expected


@pytest.mark.parametrize(
    "scenario",
    [
        {"format": "paper"},
        {
            "recurring_code": True,
            "clinical_record": True,
            "unequal_use": True,
            "universal_disease": True,
        },
        {"healthy_users": "opposite", "concentrated_effects": True, "rare_outcomes": True},
        {"effects_end": True, "stops_when_worse": True},
        {"late_coding": True},
    ],
    ids=lambda scenario: next(iter(scenario)),
)
def test_truth_is_what_forcing_the_other_drug_does_to_the_same_people(scenario):
    base = {"drugs": 8, "graded_effects": True, "lethal_drug": True, "format": "omop", "seed": 1}
    world = World(Settings(people=4_000, negative_controls=0, **base | scenario))
    lives, ratios = world.lives(0), world.effects.hazard_ratios
    helpful, harmful, lethal = ratios[:, 0].argmin(), ratios[:, 0].argmax(), ratios[:, -1].argmax()
    for drug, other in ((lethal, harmful), (helpful, (ratios == 1).all(axis=1).argmax())):
        users = starts(world, lives).filter(pl.col("chance").arr.get(other) > 0, drug=drug)
        person, visit = users["person"].to_numpy(), users["visit"].to_numpy()
        imposed = np.full(lives.drugs.shape, FREE)
        imposed[person, visit] = other
        forced = replace(lives, drugs=world.prescriber.choose(lives.visits, imposed))
        (risk, rate), (other_risk, other_rate) = (
            day_by_day(world, arm, person, visit, crossover)
            for arm, crossover in ((lives, other), (forced, drug))
        )
        members = users.with_columns(trial_id=0, is_user=True)
        truth = truth_of(world, {0: TrialDrugs([drug], [other])}, members).row(0, named=True)
        assert truth["true_risk_ratio"] < 0.9
        assert truth["true_risk_difference"] == pytest.approx(risk - other_risk, abs=0.0003)
        assert truth["true_risk_ratio"] == pytest.approx(risk / other_risk, abs=0.002)
        assert truth["true_late_hazard_ratio"] == pytest.approx(rate / other_rate, abs=0.003)


def test_the_truth_on_treatment_is_that_of_never_stopping_or_crossing_over():
    settings = {"graded_effects": True, "effects_end": True, "stops_when_worse": True}
    world = World(Settings(people=4_000, drugs=8, negative_controls=0, format="omop", **settings))
    lives, ratios = world.lives(0), world.effects.hazard_ratios[:, 0]
    pair = ratios.argmin(), ratios.argmax()
    users = starts(world, lives).filter(pl.col("chance").arr.get(pair[1]) > 0, drug=pair[0])
    person, visit = users["person"].to_numpy(), users["visit"].to_numpy()
    risks = []
    for own, other in (pair, pair[::-1]):
        preference = lives.visits.preference.copy()
        preference[:, other] = -np.inf
        imposed = np.full(lives.drugs.shape, FREE)
        is_before = np.arange(imposed.shape[1]) < visit[:, None]
        imposed[person] = np.where(is_before, lives.drugs[person], FREE)
        imposed[person, visit] = own
        drugs = world.prescriber.choose(replace(lives.visits, preference=preference), imposed)
        risks.append(day_by_day(world, replace(lives, drugs=drugs), person, visit, stays=True)[0])
    trial, members = (
        {0: TrialDrugs(pair[:1], pair[1:])},
        users.with_columns(trial_id=0, is_user=True),
    )
    on_treatment = true_effects(true_totals(world, trial, members, "att", on_treatment=True))
    assert on_treatment["true_risk_ratio"].item() == pytest.approx(risks[0] / risks[1], abs=0.002)
    assert truth_of(world, trial, members)["true_risk_ratio"].item() > risks[0] / risks[1] + 0.1


def day_by_day(world, lives, people, visits, crossover=None, stays=False):
    """The risk, and the rate in the second year among those on the drug, one day at a time."""
    started, drugs = lives.visits.day[people], lives.drugs[people]
    stopped = (
        lives.visits.stops(lives.drugs)[people] if world.settings.effects_end else started + NEVER
    )
    index = (np.arange(len(people)), visits)
    if stays:
        stopped[index] = NEVER
    is_switch = (drugs == crossover) & (started > started[index][:, None])
    uncoded = 1.0 * (world.event_times(lives).onsets[0, people] <= started[index])
    free = 1 - uncoded
    risk = late_events = late_days = 0
    for elapsed in range(1, HORIZON + 1):
        day = started[index] + elapsed
        has_started = started < day[:, None]
        acts = has_started & (day[:, None] <= stopped)
        falling_ill, dying = (
            (hazard.until(people, day) - hazard.until(people, day - 1))
            * np.prod(world.effects.hazard_ratios[drugs, column], axis=1, where=acts)
            for hazard, column in ((lives.hazards.outcomes[0], 0), (lives.hazards.death, -1))
        )
        onsets = free * -np.expm1(-falling_ill)
        coded = (uncoded + onsets / 2) / 182 if world.settings.late_coding else onsets
        is_late = (elapsed > 365) & acts[index] & ~(is_switch & has_started).any(axis=1)
        risk += coded.mean()
        late_events += coded @ is_late
        late_days += (free + uncoded) @ is_late
        survives = np.exp(-dying * world.settings.records_death)
        free, uncoded = (free - onsets) * survives, (uncoded + onsets - coded) * survives
    return risk, late_events / late_days


def test_a_randomised_trial_finds_the_truth_although_symptoms_sway_later_drugs():
    settings = Settings(
        people=5_000,
        drugs=12,
        outcomes=2,
        graded_effects=True,
        late_coding=True,
        negative_controls=0,
    )
    world = World(settings)
    lives, ratios = world.lives(0), world.effects.hazard_ratios[:, 0]
    pair = [ratios.argmin(), ratios.argmax()]
    rows = starts(world, lives).unique("person", keep="first", maintain_order=True)
    person, visit, day = (rows[column].to_numpy() for column in ("person", "visit", "day"))
    unswayed = world.prescriber.utility(lives.histories)
    unswayed += np.random.default_rng(0).gumbel(size=unswayed.shape)
    is_before = (
        lives.histories.prescribing.day
        < np.bincount(person, day, 5_000)[lives.histories.prescribing.person]
    )
    unswayed[np.ix_(is_before, pair)] = -np.inf

    def assigned(drug, repeat):
        preference = unswayed.copy()
        preference[lives.visits.position[person, visit], drug] = 1e6
        visits = replace(lives.visits, preference=preference)
        return world.with_symptoms(replace(lives, chunk=repeat, visits=visits))

    # The chunk's number seeds its event times, which the two arms share.
    events = np.zeros(2)
    for repeat in range(10):
        for arm, drug in enumerate(pair):
            coded = world.event_times(assigned(drug, repeat)).outcomes[0, person] - day
            events[arm] += ((coded > 0) & (coded <= HORIZON)).sum()
    users = assigned(pair[0], 0)
    world.lives = lambda chunk: users
    members = rows.with_columns(trial_id=0, is_user=True)
    truth = truth_of(world, {0: TrialDrugs(pair[:1], pair[1:])}, members)
    ratio = truth.filter(outcome="heart failure")["true_risk_ratio"].item()
    assert ratio == pytest.approx(events[0] / events[1], abs=0.02)
    assert ratio < 0.8


def test_a_combination_is_compared_with_having_taken_neither_drug():
    world = World(Settings(people=10_000, synergy=True, negative_controls=0))
    lives = world.lives(0)
    pair = list(world.effects.synergy)
    rows = starts(world, lives)
    joins = rows.filter(
        pl.col("drug").is_in(pair),
        pl.min_horizontal(pl.col("chance").arr.get(d) for d in pair) == 0,
    )
    others = [drug for drug in range(40) if drug not in pair]
    members = joins.with_columns(trial_id=0, is_user=True)
    combination = truth_of(world, {0: TrialDrugs(pair, others, True)}, members, "att")
    assert joins.height > 300
    assert 0.5 < combination["true_risk_ratio"][0] < 0.6


def test_a_start_that_was_never_simulated_has_no_truth(planted):
    world, trials, members = planted
    moved = members.head(50).with_columns(pl.col("index_date") + timedelta(1))
    with pytest.raises(ReindicateError, match="simulate the study again"):
        truth_of(world, trials, moved, "ate")


@pytest.fixture(scope="module")
def null():
    world = World(Settings(people=120_000, drugs=12, negative_controls=0, seed=2))
    chunks = [world.lives(chunk) for chunk in range(world.n_chunks)]
    return world, chunks, pl.concat(starts(world, lives) for lives in chunks)


def test_with_no_effects_no_fate_depends_on_the_drugs_taken(null):
    world, chunks, _ = null
    lives = chunks[0]
    shuffled = replace(lives, drugs=np.where(lives.drugs == NO_DRUG, NO_DRUG, 11 - lives.drugs))
    first, second = record_claims(world, lives), record_claims(world, shuffled)
    assert first.people.equals(second.people)
    assert first.visits.equals(second.visits)
    assert not first.fills.equals(second.fills)


def test_prescribers_see_nothing_after_the_day_and_nothing_unrecorded(null):
    world, chunks, _ = null
    histories, cut = chunks[0].histories, 1_500
    people = histories.people

    def until_cut(days):
        return np.where(days <= cut, days, NEVER)

    events = ("complaints", "acute", "flares", "remissions", "prescribing", "routine")
    unrecorded = ("exit", "utilisation", "hidden", "health_seeking", "severity")
    known = replace(
        histories,
        people=replace(
            people,
            frailty_coded=until_cut(people.frailty_coded),
            **{name: getattr(people, name)[::-1] for name in unrecorded},
        ),
        disease_coded=until_cut(histories.disease_coded),
        chronic_coded=until_cut(histories.chronic_coded),
        **{name: (part := getattr(histories, name))[part.day <= cut] for name in events},
    )
    before_cut = world.prescriber.utility(histories)[histories.prescribing.day <= cut]
    np.testing.assert_allclose(world.prescriber.utility(known), before_cut, atol=1e-5)


def test_ever_seen_flags_leave_a_bias_that_the_true_propensity_does_not(null):
    world, chunks, rows = null
    flags = pl.concat(ever_seen(world, lives) for lives in chunks)
    rows = rows.join(flags, on="person_id", maintain_order="left")
    codes = [column for column in flags.columns if column.isdigit()]
    design = rows.select((pl.col(codes) <= pl.col("index_date")).fill_null(False), "age", "is_male")
    design = design.to_numpy().astype(np.float32)
    _, members = pooled_trials(world, rows.with_row_index())
    oracle, flagged, imbalances = [], [], []
    for drug in range(12):
        trial = members.filter(trial_id=drug)
        covariates = design[trial["index"].to_numpy()]
        is_user, event = trial["is_user"].to_numpy(), trial["event"].to_numpy()
        model = LogisticRegression(solver="newton-cholesky").fit(covariates[::3], is_user[::3])
        odds = np.exp(model.decision_function(covariates[~is_user]))
        difference, error = weighted_difference(members, drug, "att")
        oracle.append(difference / error)
        flagged.append((event[is_user].mean() - np.average(event[~is_user], weights=odds)) / error)
        gap = covariates[is_user].mean(0) - np.average(covariates[~is_user], 0, odds)
        imbalances.append(np.abs(gap / covariates.std(0)).max())
    assert max(imbalances) < 0.1
    assert np.sqrt(np.mean(np.square(oracle))) < 1.6
    assert np.sqrt(np.mean(np.square(flagged))) > 2.5


def ever_seen(world, lives):
    """When each condition that confounds was first on a claim."""
    claims = record_claims(world, lives)
    first = (
        claims.visits.unpivot(DIAGNOSES, index=["person_id", "date"])
        .filter(pl.col("value") < len(CONFOUNDING))
        .pivot(
            "value",
            range(len(CONFOUNDING)),
            index="person_id",
            values="date",
            aggregate_function="min",
        )
    )
    ages = claims.people.select("person_id", "is_male", age=(1950 - pl.col("birth_year")) / 10)
    return ages.join(first, on="person_id", how="left")
