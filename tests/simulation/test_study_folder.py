import gzip

import duckdb
import polars as pl
import pytest

from reindicate.errors import ReindicateError
from reindicate.simulation import world as world_module
from reindicate.simulation.claims import DIAGNOSES, record_claims
from reindicate.simulation.conditions import CONFOUNDING, DISEASE, Codebook, read_ccs
from reindicate.simulation.formulary import Formulary
from reindicate.simulation.settings import Settings
from reindicate.simulation.study_folder import read_record, simulate
from reindicate.simulation.world import World
from reindicate.study import load_study
from reindicate_flows.cli import main

SMALL = Settings(people=60, negative_controls=2)


def test_the_seed_decides_every_byte(tmp_path):
    digests = [
        read_record(simulate(tmp_path / name, SMALL.model_copy(update={"seed": seed})).root).files
        for name, seed in (("a", 1), ("b", 1), ("c", 2))
    ]
    assert digests[0] == digests[1]
    assert digests[0]["claims/demo.csv"] != digests[2]["claims/demo.csv"]


def test_chunks_append_to_the_same_rows_in_every_file_type(tmp_path, monkeypatch):
    monkeypatch.setattr(world_module, "CHUNK_PEOPLE", 25)
    for file_type in ("csv", "gz", "parquet", "duckdb"):
        simulate(tmp_path / file_type, Settings(people=60, format="omop", file_type=file_type))
    with duckdb.connect(tmp_path / "duckdb/claims/omop.duckdb", read_only=True) as database:
        stored = database.sql("from drug_exposure").pl()
    text = (tmp_path / "csv/claims/drug_exposure.csv").read_bytes()
    assert gzip.decompress((tmp_path / "gz/claims/drug_exposure.csv.gz").read_bytes()) == text
    assert pl.read_parquet(tmp_path / "parquet/claims/drug_exposure.parquet").equals(stored)
    assert pl.read_csv(text, schema=stored.schema).equals(stored)
    assert stored["drug_exposure_id"].is_unique().all()
    assert stored["person_id"].max() > 50


def test_a_second_simulation_replaces_the_first_and_keeps_other_files(tmp_path):
    simulate(tmp_path, SMALL)
    (tmp_path / "my notes.txt").write_text("mine")
    folder = simulate(tmp_path, Settings(people=60, format="tuva"))
    assert load_study(folder.study_file).source.format == "tuva"
    assert not (tmp_path / "claims/drug").exists()
    assert (tmp_path / "my notes.txt").read_text() == "mine"


@pytest.mark.parametrize(
    ("is_simulated", "name"),
    [
        (False, "study.yml"),
        (True, "study.yml"),
        (True, "claims/demo.csv"),
        (True, "claims/new.csv"),
    ],
)
def test_somebodys_own_study_is_left_alone(tmp_path, is_simulated, name):
    if is_simulated:
        simulate(tmp_path, SMALL)
    (tmp_path / name).write_text("mine")
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    with pytest.raises(ReindicateError, match="name a new or empty folder"):
        simulate(tmp_path, SMALL)
    assert {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()} == before


def test_an_interrupted_simulation_leaves_the_earlier_one_whole(tmp_path):
    def interrupt(share):
        raise KeyboardInterrupt

    simulate(tmp_path, SMALL)
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    with pytest.raises(KeyboardInterrupt):
        simulate(tmp_path, Settings(people=70), interrupt)
    assert {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()} == before


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--people 0", "--people: found 0"),
        ("--file-type duckdb", "only OMOP"),
        ("--drugs 4 --class-effects", "too few drugs"),
        ("--people 2 --frequent-visitors 3", "more frequent visitors than people"),
    ],
)
def test_impossible_settings_get_one_line(tmp_path, capsys, options, cause):
    assert main(["simulate", str(tmp_path / "study"), *options.split()]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert not (tmp_path / "study").exists()


def test_the_command_plants_eight_effects(tmp_path):
    assert main(["simulate", str(tmp_path), "--people", "1", "--effects"]) == 0
    planted = pl.read_csv(tmp_path / "truth.csv").filter(pl.col("hazard_ratio") != 1)
    assert sorted(planted["hazard_ratio"]) == [0.6] * 4 + [1.5] * 4
    assert len(load_study(tmp_path / "study.yml").negative_controls) == 36


def test_notes_come_with_their_section_of_the_study(tmp_path):
    assert main(["simulate", str(tmp_path), "--people", "1", "--notes"]) == 0
    (notes,) = load_study(tmp_path / "study.yml").offlabel.notes
    assert pl.read_parquet(tmp_path / notes)["note_text"].str.contains("belorvex").any()


def test_codes_are_real_and_no_code_set_catches_another_conditions_codes():
    codebook = Codebook(n_outcomes=100, n_controls=36, n_rare=5_000)
    groups = {(version, code): ccs for version, code, ccs, _ in read_ccs().iter_rows()}
    for condition in codebook.conditions:
        assert groups["9", condition.icd9] == groups["10", condition.icd10]
    confounding = [groups["9", condition.icd9] for condition in CONFOUNDING]
    others = {groups["9", each.icd9] for each in codebook.conditions[len(CONFOUNDING) :]}
    assert len(set(confounding)) == len(confounding)
    assert len(codebook.rare) == 5_000
    for version in ("icd9", "icd10"):
        codes = pl.Series([getattr(condition, version) for condition in codebook.conditions])
        for studied in (DISEASE, *codebook.outcomes, *codebook.controls):
            assert codes.str.starts_with(getattr(studied, version)).sum() == 1
    assert not others & set(confounding)


def test_drug_names_and_codes_are_distinct_at_the_largest_size():
    formulary = Formulary(2_000)
    for column in ("ingredient_id", "ingredient_name", "atc_code"):
        assert formulary.ingredients[column].is_unique().all()
    assert formulary.ndcs.str.len_chars().eq(11).all()


def test_claims_have_what_makes_real_ones_hard():
    world = World(Settings(people=5_000, frequent_visitors=3, seed=5))
    lives = world.lives(0)
    claims = record_claims(world, lives)
    people = claims.people.with_columns(is_frail=lives.histories.people.frailty > 0)
    for rows in (claims.visits, claims.fills):
        assert (
            rows.join(people, on="person_id")
            .select(
                pl.col("date")
                .is_between("start_date", "end_date_right" if "end_date" in rows else "end_date")
                .all()
            )
            .item()
        )

    robust, frail = (
        people.group_by("is_frail")
        .agg(
            died=pl.col("death_date").is_not_null().mean(),
            left=((pl.col("end_date").dt.year() < 2019) & pl.col("death_date").is_null()).mean(),
        )
        .sort("is_frail")
        .iter_rows(named=True)
    )
    assert frail["died"] > 1.5 * robust["died"]
    assert frail["left"] > 1.1 * robust["left"]

    days = claims.visits.group_by("person_id").agg(pl.col("date").n_unique())["date"]
    assert days.max() > 1_000 > 10 * days.median()
    assert claims.visits.unpivot(DIAGNOSES)["value"].n_unique() > 1_000
    heart_failure = claims.coded_visits().filter(pl.col("dx1").is_in(["4280", "I509"]))
    assert heart_failure.select(
        ((pl.col("date") < pl.date(2015, 10, 1)) == (pl.col("dx1") == "4280")).all()
    ).item()
    pair_product = len(world.formulary.products) - 1
    assert claims.fills.filter(product=pair_product)["person_id"].n_unique() > 20

    onset = heart_failure.group_by("person_id").agg(onset=pl.min("date"))
    since = (pl.col("date") - pl.col("onset")).dt.total_days()
    around = claims.fills.join(onset, on="person_id").select(
        before=since.is_between(-59, 0).sum(), after=since.is_between(1, 60).sum()
    )
    assert around["after"][0] < 0.75 * around["before"][0]


def test_the_hidden_confounder_moves_drugs_outcomes_and_controls_only_when_asked():
    def associations(hidden):
        world = World(Settings(people=8_000, drugs=8, hidden_confounder=hidden))
        lives = world.lives(0)
        event_times, trait = world.event_times(lives), lives.histories.people.hidden
        first_drug = max(abs(trait[lives.drugs[:, 0] == drug].mean()) for drug in range(8))
        controls = [trait[times < 2_000].mean() for times in event_times.controls]
        return first_drug, trait[event_times.outcomes[0] < 2_000].mean(), min(controls)

    assert min(associations(True)) > 0.15
    assert max(associations(False)) < 0.1
