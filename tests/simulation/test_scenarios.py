"""Each hard scenario holds what its name says, at about the size that real claims show."""

from datetime import timedelta

import numpy as np
import polars as pl
import pytest

from reindicate.simulation.claims import DIAGNOSES, record_claims
from reindicate.simulation.conditions import ACUTE, COMPLAINTS, DISEASE, FLARES, RECURRING
from reindicate.simulation.formats import LAYOUTS
from reindicate.simulation.settings import Settings
from reindicate.simulation.world import World
from reindicate.validation.scenarios import HARD_SCENARIOS, scenario_settings
from tests.simulation.test_truth import starts


def world_of(scenario, **chosen):
    return World(Settings(**scenario_settings(scenario, 0, **{"negative_controls": 0} | chosen)))


def test_graded_effects_spread_over_their_range_and_can_follow_the_bias():
    assert all(settings["graded_effects"] for settings in HARD_SCENARIOS.values())
    world = world_of("concentrated_effects", drugs=80)
    ratios, bias = world.effects.hazard_ratios[:-1, 0], world.biases.health_seeking
    for sizes in (ratios[ratios < 1], 1 / ratios[ratios > 1]):
        assert len(sizes) == 8
        assert 0.59 < sizes.min() < 0.68 < 0.72 < sizes.max() < 0.81
    assert bias[ratios > 1].max() < bias[ratios == 1].min()
    assert bias[ratios < 1].min() > bias[ratios == 1].max()


@pytest.mark.parametrize(
    ("controls", "direction"), [("same", -1), ("opposite", 1), ("unrelated", 0)]
)
def test_health_seekers_favour_some_drugs_and_have_fewer_outcomes(controls, direction):
    world = world_of(f"healthy_{controls}", people=3_000, negative_controls=12)
    lives = world.lives(0)
    times, trait = world.event_times(lives), lives.histories.people.health_seeking
    is_favoured = world.biases.health_seeking[lives.drugs[:, 0]] > 0.3
    assert trait[is_favoured].mean() - trait[~is_favoured].mean() > 0.3
    assert trait[times.outcomes[0] < 2_000].mean() < -0.2
    in_cases = np.mean([trait[each < 2_000].mean() for each in times.controls])
    assert in_cases == pytest.approx(0.4 * direction, abs=0.12)


def test_late_coding_makes_avoided_drugs_look_protective_at_first_only():
    world = world_of("late_coding", people=20_000, outcomes=1, graded_effects=False)
    parts = []
    for chunk in range(world.n_chunks):
        lives = world.lives(chunk)
        rows, times = starts(world, lives), world.event_times(lives)
        has_onset = np.isfinite(times.onsets)
        delay = times.outcomes[has_onset] - times.onsets[has_onset]
        assert delay.mean() == pytest.approx(182, rel=0.05)
        parts.append(
            rows.with_columns(coded=times.outcomes[0, rows["person"]] - rows["day"].to_numpy())
        )
    rows = pl.concat(parts)
    coded, sway = rows["coded"].to_numpy(), world.biases.symptoms[0]

    def ratio(drugs, first, last):
        chance = rows["chance"].to_numpy() @ drugs
        is_user, at_risk = drugs[rows["drug"]], (coded > first) & (chance < 0.9)
        others = at_risk & ~is_user
        expected = np.average(coded[others] <= last, weights=(chance / (1 - chance))[others])
        return (coded[at_risk & is_user] <= last).mean() / expected

    assert 0.4 < ratio(sway < 0, 0, 182) < 0.65
    assert ratio(sway > 0, 0, 182) > 1.5
    assert ratio(sway < 0, 365, 730) == pytest.approx(1, abs=0.12)


def test_the_recurring_code_tells_by_its_frequency_and_everyone_has_the_disease():
    world = world_of("recurring_code", people=3_000)
    lives = world.lives(0)
    claims = record_claims(world, lives)
    recurring, disease = world.codebook.positions((COMPLAINTS[RECURRING], DISEASE))
    codes = claims.visits.unpivot(DIAGNOSES, index=["person_id", "date"])
    assert codes.filter(value=disease)["person_id"].n_unique() == 3_000
    rows = starts(world, lives)
    in_last_year = (pl.col("index_date") - pl.col("date")).dt.total_days().is_between(0, 364)
    counted = (
        rows.join(codes.filter(value=recurring), "person_id")
        .group_by("person_id", "day", "drug", "event")
        .agg(count=in_last_year.sum())
    )
    assert (counted["count"] > 0).mean() > 0.9
    risks = counted.group_by(pl.col("count") > 5).agg(pl.mean("event")).sort("count")["event"]
    assert risks[1] > 1.25 * risks[0]
    by_drug = counted.group_by("drug").agg(pl.mean("count")).sort("drug")["count"]
    assert np.corrcoef(by_drug, world.biases.recurrence)[0, 1] > 0.85


def test_half_of_users_stop_each_year_and_their_fills_show_it():
    world = world_of("effects_end", people=2_000)
    claims = record_claims(world, world.lives(0))
    courses = (
        claims.fills.group_by("person_id", "product")
        .agg(first=pl.min("date"), last=pl.max("date"))
        .join(claims.people, "person_id")
        .filter(pl.col("end_date") > pl.col("first") + timedelta(800))
    )
    days = (courses["last"] - courses["first"]).dt.total_days()
    assert [(days > 350).mean(), (days > 715).mean()] == pytest.approx([0.5, 0.25], abs=0.025)


def test_rare_outcomes_have_a_risk_of_two_percent():
    world = world_of("rare_outcomes", people=10_000, outcomes=1, graded_effects=False)
    assert starts(world, world.lives(0))["event"].mean() == pytest.approx(0.02, abs=0.004)


def test_the_commonest_of_many_drugs_has_many_times_the_users_of_most():
    world = world_of("many_drugs", people=3_000)
    users = np.sort(starts(world, world.lives(0))["drug"].value_counts()["count"])
    assert len(users) > 290
    assert users[-1] > 15 * np.median(users)


def test_some_drugs_are_stopped_after_a_worsening_that_the_claims_show():
    world = world_of("stops_when_worse", people=3_000)
    claims = record_claims(world, world.lives(0))
    is_worse = pl.col("dx1").is_in(world.codebook.positions(ACUTE + FLARES))
    courses = (
        claims.fills.filter(pl.col("product") < 80, days_supply=30)
        .group_by("person_id", "product")
        .agg(first=pl.min("date"), last=pl.max("date"))
        .join(claims.people, "person_id")
        .join(claims.visits.filter(is_worse).select("person_id", "date"), "person_id")
        .filter(pl.col("date").is_between("first", pl.col("last") + timedelta(30), "right"))
        .filter(pl.col("end_date") > pl.col("date") + timedelta(120))
    )
    is_stopped = (courses["last"] <= courses["date"]).to_numpy()
    is_sensitive = world.biases.is_stopped_when_worse[courses["product"] // 2]
    assert is_stopped[is_sensitive].mean() == pytest.approx(0.62, abs=0.05)
    assert is_stopped[~is_sensitive].mean() < 0.1


def test_prescribing_and_outcomes_follow_the_laboratory_value_and_stents_on_record():
    world = world_of("clinical_record", people=6_000, graded_effects=False)
    lives = world.lives(0)
    claims = record_claims(world, lives)
    stents = claims.visits.filter(procedure="92928").group_by("person_id").agg(stent=pl.min("date"))
    rows = (
        starts(world, lives)
        .sort("index_date")
        .join_asof(
            claims.lab_tests.sort("date"),
            left_on="index_date",
            right_on="date",
            by="person_id",
            check_sortedness=False,
        )
        .join(stents, "person_id", how="left")
        .with_columns(stent=(pl.col("stent") <= pl.col("index_date")).fill_null(False))
    )
    assert 0.1 < rows["result"].is_null().mean() < 0.35
    for column, weights in zip(("result", "stent"), world.biases.clinical, strict=True):
        by_drug = rows.group_by("drug").agg(pl.mean(column)).sort("drug")[column]
        assert np.corrcoef(by_drug, weights)[0, 1] > 0.85
        is_high = rows[column].cast(float) > rows[column].mean()
        assert rows["event"].filter(is_high).mean() > 1.15 * rows["event"].filter(~is_high).mean()


def test_every_layout_has_the_procedures_and_two_have_the_laboratory_results():
    world = world_of("clinical_record", people=100)
    claims = record_claims(world, world.lives(0))

    def written(layout, column):
        tables = LAYOUTS[layout](claims)
        # MarketScan's admissions are in two tables, but procedures are done outside hospital.
        return sorted(v for table in tables.values() if column in table for v in table[column] if v)

    procedures, results = claims.visits["procedure"].drop_nulls(), claims.lab_tests["result"]
    assert procedures.n_unique() == 3
    for layout, column in {
        "paper": "PROC1",
        "marketscan": "PROC1",
        "omop": "procedure_source_value",
        "tuva": "hcpcs_code",
        "synpuf": "HCPCS_CD_1",
    }.items():
        assert written(layout, column) == sorted(procedures)
    assert written("omop", "value_as_number") == sorted(results)
    assert written("tuva", "result") == sorted(map(str, results))
