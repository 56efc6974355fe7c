"""ATLAS definitions and cohort tables as events."""

import json
from pathlib import Path

import duckdb
import pytest

from reindicate.errors import ReindicateError
from reindicate.ingest.ohdsi import circe
from reindicate.ingest.ohdsi.definitions import Definition
from tests.sources.atlas import at_least_one, condition, definition, window, write_study_of
from tests.sources.deliveries import load, rows, write_files

ASTHMA, SEVERE_ASTHMA, COUGH = 10, 11, 20
CDM = {
    "person": "person_id,gender_concept_id,year_of_birth\n1,8532,1950\n2,8507,1950\nA3,8507,1950\n",
    "observation_period": "person_id,observation_period_start_date,observation_period_end_date\n"
    + "".join(f"{person},2015-01-01,2019-12-31\n" for person in (1, 2, "A3")),
    "condition_occurrence": "person_id,condition_concept_id,condition_start_date\n"
    f"1,{ASTHMA},2016-01-01\n1,{COUGH},2016-01-31\n"
    f"2,{SEVERE_ASTHMA},2016-01-01\n2,{COUGH},2016-02-01\nA3,{COUGH},2016-01-01\n",
    "drug_exposure": "person_id,drug_concept_id,drug_exposure_start_date\n1,5,2017-01-01\n",
    "device_exposure": "person_id,device_concept_id,device_exposure_start_date\n2,30,2018-01-01\n",
    "concept_relationship": "concept_id_1,concept_id_2,relationship_id\n"
    f"{SEVERE_ASTHMA},{ASTHMA},Is a\n",
    "cohort": "cohort_definition_id,subject_id,cohort_start_date\n7,1,2016-05-01\n8,2,2016-06-01\n",
}
FILES = {f"claims/{name}.csv": text for name, text in CDM.items()}
CONFIRMED = definition(ASTHMA, COUGH, rule=at_least_one(condition(1), window(1, 30)))


def entries(root, files=(), source=(), **sections):
    folder = write_study_of(
        root, {"format": "omop", **dict(source)}, FILES | dict(files), **sections
    )
    load(folder)
    return rows(
        folder,
        "select name, person_id, entry_date from raw.cohort_entries "
        "join study.criteria using (criterion_id) join study.code_sets using (code_set_id)",
    )


def test_what_looks_ahead_decides_the_baseline_only_once_it_is_known(tmp_path):
    files = {
        "confirmed.json": CONFIRMED,
        "any.json": {"expression": json.dumps(definition(ASTHMA))},
        "device.json": definition(30, entry={"DeviceExposure": {"CodesetId": 0}}),
    }
    assert entries(
        tmp_path,
        files,
        disease={"name": "disease", "atlas": "confirmed.json"},
        outcomes=[{"name": "outcome", "atlas": "confirmed.json"}],
        covariates=[
            {"name": "either", "any_of": [{"atlas": "any.json"}, {"atlas": "device.json"}]}
        ],
    ) == [
        ("disease", 1, "2016-01-31"),
        ("either", 1, "2016-01-01"),
        ("either", 2, "2016-01-01"),
        ("either", 2, "2018-01-01"),
        ("outcome", 1, "2016-01-01"),
    ]


def test_a_cohort_is_built_again_only_when_what_it_reads_changes(tmp_path, monkeypatch):
    device = {"a.json": definition(30, entry={"DeviceExposure": {"CodesetId": 0}})}
    folder = write_study_of(
        tmp_path, {"format": "omop"}, FILES | device, outcomes=[{"name": "a", "atlas": "a.json"}]
    )
    before = load(folder)
    with monkeypatch.context() as patch:
        patch.setattr(circe, "read_part", lambda *_: pytest.fail("read again"))
        assert load(folder) == before
    write_files(
        tmp_path, {"claims/device_exposure.csv": CDM["device_exposure"] + "1,30,2019-01-01\n"}
    )
    assert load(folder) != before
    assert rows(folder, "select person_id from raw.cohort_entries") == [(1,), (2,)]


def test_a_cohort_table_may_be_the_sources_or_a_file(tmp_path):
    own = {"mine.csv": "SUBJECT_ID,COHORT_START_DATE\n2,2017-03-01\n"}
    assert entries(
        tmp_path,
        own,
        disease={"name": "later", "cohort": {"file": "mine.csv", "known_after_days": 30}},
        outcomes=[
            {"name": "table", "cohort": {"table": "results.cohort", "id": 7}},
            {"name": "file", "cohort": "mine.csv"},
        ],
    ) == [("file", 2, "2017-03-01"), ("later", 2, "2017-03-31"), ("table", 1, "2016-05-01")]


def test_a_table_of_a_duckdb_database_is_found_by_its_schema(tmp_path):
    write_files(tmp_path, FILES)
    with duckdb.connect(tmp_path / "site.duckdb") as database:
        for name in CDM:
            database.execute(f"create table {name} as from '{tmp_path}/claims/{name}.csv'")
        database.execute("create schema results")
        database.execute(
            "create table results.cohort as select * replace (2 as subject_id) from cohort"
        )
    outcomes = [{"name": "a", "cohort": {"table": "results.cohort", "id": 7}}]
    found = entries(tmp_path, source={"path": "site.duckdb"}, outcomes=outcomes)
    assert found == [("a", 2, "2016-05-01")]


@pytest.mark.parametrize(
    ("event", "content", "cause"),
    [
        ({"atlas": "a.json"}, {"items": []}, "a.json: is not an ATLAS cohort definition"),
        ({"atlas": "a.json"}, definition(1, entry={"Wish": {}}), "a.json: Circe cannot read it"),
        ({"atlas": "a.json"}, definition(1, entry={"DrugEra": {"CodesetId": 0}}), "table drug_era"),
        ({"atlas": "a.json", "setting": "inpatient"}, {}, "cannot narrow a cohort"),
        ({"cohort": {"table": "cohort"}}, {}, "holds 2 cohorts; choose one"),
        ({"cohort": {"table": "cohort", "id": 9}}, {}, "no rows with cohort_definition_id 9"),
        ({"cohort": {"table": "cohorts", "id": 7}}, {}, "the source has no table cohorts"),
    ],
)
def test_a_cohort_that_cannot_be_had_names_the_cause(tmp_path, event, content, cause):
    with pytest.raises(ReindicateError, match=cause):
        entries(tmp_path, {"a.json": content}, outcomes=[{"name": "a", **event}])


def test_atlas_needs_omop(tmp_path):
    folder = write_study_of(
        tmp_path, {"format": "tuva"}, outcomes=[{"name": "a", "atlas": "a.json"}]
    )
    with pytest.raises(ReindicateError, match="runs only on OMOP data"):
        load(folder)


def ruled(start_window, criterion=None, **more):
    return definition(1, rule=at_least_one(criterion or condition(), start_window, **more))


WITHIN_A_WEEK = condition(CorrelatedCriteria=at_least_one(condition(), window(0, 7)))
DAYS_AHEAD = {
    "past": (ruled(window(None, -1)), 0),
    "future": (ruled(window(-5, 30)), 30),
    "nested": (ruled(window(0, 30), WITHIN_A_WEEK), 37),
    "nested in the past": (ruled(window(None, -5), WITHIN_A_WEEK), 2),
    "on the entry": (definition(1, entry=WITHIN_A_WEEK), 7),
    "observed after": (definition(1, post_days=90), 90),
    "still going": (ruled(window(None, 0), EndWindow=window(3, None, UseEventEnd=True)), 3),
    "has ended": (ruled(window(None, None), EndWindow=window(None, 4, UseEventEnd=True)), 4),
    "moved back": (definition(1, entry=condition(DateAdjustment={"StartOffset": -14})), 14),
}
UNBOUNDED = {
    "has no last day": ruled(window(1, None)),
    "counted from the end": ruled(window(0, 7, UseIndexEnd=True)),
    "latest event": definition(1, limit="Last"),
    "its EraLength": definition(1, entry={"DrugEra": {"EraLength": {"Value": 30, "Op": "gt"}}}),
}


@pytest.mark.parametrize(("expression", "days"), DAYS_AHEAD.values(), ids=DAYS_AHEAD)
def test_how_far_a_definition_looks_ahead(expression, days):
    assert Definition(Path("a.json"), expression).days_ahead() == days


@pytest.mark.parametrize("reason", UNBOUNDED)
def test_a_definition_that_looks_ahead_without_limit_is_refused(reason):
    with pytest.raises(ReindicateError, match=f"{reason}.* cannot decide the disease"):
        Definition(Path("a.json"), UNBOUNDED[reason]).days_ahead()


def test_the_phenotype_librarys_definitions_all_run(shared_data, tmp_path):
    paths = sorted((shared_data / "cohorts/phenotype_library").glob("*.json"))
    source = {"format": "omop", "path": str(shared_data / "claims/omop_gibleed")}
    outcomes = [{"name": path.stem, "atlas": str(path)} for path in paths]
    load(folder := write_study_of(tmp_path, source, outcomes=outcomes))
    built = rows(folder, "select n_rows from raw.files where delivery = 'cohorts'")
    assert len(built) == len(paths) == 60
    assert max(built) > (0,)
