"""OMOP in a real PostgreSQL server, read by a user who may only select."""

import os

import duckdb
import pyarrow.parquet as pq
import pytest
from adbc_driver_postgresql import dbapi

from reindicate.errors import ReindicateError
from reindicate.ingest.postgres.server import Selection
from reindicate.study import parse_study
from reindicate.warehouse import refresh_cohorts
from tests.postgres_server import PASSWORD, running_postgres
from tests.sources.atlas import definition, write_study_of
from tests.sources.deliveries import load, rows

SERVER = {"url_variable": "CDM_URL", "cdm_schema": "cdm", "vocabulary_schema": "Vocab"}
HEART_FAILURE = {"name": "heart failure", "icd9": ["428"], "icd10": ["I50"]}
# A tenth of 80 people have it, each recorded in another way: concept, source concept, source value.
RECORDED = {
    1: (0, 0, "I50.9"),
    2: (0, 0, "ICD9:4280"),
    3: (0, 0, "O'Neill's \\ \"failure\" (i50 9)"),
    4: (0, 43, "local"),
    5: (42, 0, ""),
    6: (41, 0, ""),
    7: (99, 0, "428.0"),
    8: (99, 0, ""),
}
TABLES = {
    "cdm.person": "select range + 1 as person_id, 8532 as gender_concept_id, "
    "1950 as year_of_birth, 'private' as person_source_value from range(80)",
    "cdm.observation_period": "select range + 1 as person_id, date '2015-01-01' as "
    "observation_period_start_date, date '2019-12-31' as observation_period_end_date "
    "from range(80)",
    "cdm.condition_occurrence": "select range % 80 + 1 as person_id, 50 as condition_concept_id, "
    "0 as condition_source_concept_id, 'I10' as condition_source_value, "
    "date '2016-01-01' as condition_start_date from range(800)",
    "cdm.drug_exposure": "select range % 80 + 1 as person_id, 5 as drug_concept_id, "
    "timestamptz '2016-05-31 22:00:00+00' as drug_exposure_start_datetime from range(800)",
    "cdm.cohort": "select range + 7 as cohort_definition_id, range + 20 as subject_id, "
    "date '2017-01-01' as cohort_start_date from range(2)",
    "Vocab.concept": "select * from (values (43, 'x', 'ICD10CM', 'x', 'I50.9')) "
    "as t (concept_id, concept_name, vocabulary_id, concept_class_id, concept_code)",
    "Vocab.concept_relationship": "select * from (values (43, 42, 'Maps to', null::text), "
    "(1, 2, 'Has finding site', null)) "
    "as t (concept_id_1, concept_id_2, relationship_id, invalid_reason)",
    "Vocab.concept_ancestor": "select 42 as ancestor_concept_id, 41 as descendant_concept_id",
}


@pytest.fixture(scope="module")
def owner():
    with (
        running_postgres() as url,
        dbapi.connect(url, autocommit=True) as connection,
        connection.cursor() as cursor,
        pytest.MonkeyPatch.context() as patch,
    ):
        cursor.execute(f"create user reader password '{PASSWORD}' in role pg_read_all_data")
        cursor.execute("alter user reader set timezone to 'Europe/Berlin'")
        for schema in ("cdm", '"Vocab"', "gibleed"):
            cursor.execute(f"create schema {schema}")
        for name, sql in TABLES.items():
            schema, table = name.split(".")
            cursor.adbc_ingest(table, duckdb.sql(sql).to_arrow_table(), db_schema_name=schema)
        cursor.executemany(
            "insert into cdm.condition_occurrence values ($1, $2, $3, $4, '2017-01-01')",
            [(person, *recorded) for person, recorded in RECORDED.items()],
        )
        patch.setenv("CDM_URL", url.replace("analyst", "reader"))
        yield cursor


@pytest.fixture
def sent(monkeypatch):
    """The tables that cross the wire, by name."""
    tables = {}

    def save(selection, path, save=Selection.save):
        save(selection, path)
        tables[selection.origin] = pq.read_table(path)

    monkeypatch.setattr(Selection, "save", save)
    return tables


def people_brought(root, disease, files=()):
    load(folder := write_study_of(root, SERVER, files, disease=disease))
    return [person for (person,) in rows(folder, "select person_id from raw.omop_person")]


def test_only_the_diseases_people_and_the_needed_columns_are_sent(owner, sent, tmp_path):
    assert people_brought(tmp_path, HEART_FAILURE) == list(RECORDED)
    assert {name: table.num_rows for name, table in sent.items()} == {
        "cdm.person": 8,
        "cdm.observation_period": 8,
        "cdm.condition_occurrence": 88,
        "cdm.drug_exposure": 80,
        "Vocab.concept": 1,
        "Vocab.concept_relationship": 1,
        "Vocab.concept_ancestor": 1,
    }
    assert "person_source_value" not in sent["cdm.person"].column_names
    assert str(sent["cdm.drug_exposure"]["drug_exposure_start_datetime"][0]).startswith(
        "2016-06-01"
    )


@pytest.mark.parametrize(
    ("disease", "people"),
    [
        ({"concepts": [42]}, [1, 3, 4, 5, 6]),
        ({"atlas": "a.json"}, [7, 8]),
        ({"cohort": {"table": "cdm.cohort", "id": 8}}, [21]),
        ({"drugs": ["digoxin"]}, list(range(1, 81))),
    ],
)
def test_each_way_to_define_the_disease_brings_its_people(owner, tmp_path, disease, people):
    brought = people_brought(tmp_path, {"name": "x", **disease}, {"a.json": definition(99)})
    assert brought == people


def test_only_a_table_that_changed_is_sent_again(owner, sent, tmp_path):
    folder = write_study_of(tmp_path, SERVER, disease=HEART_FAILURE)
    before = load(folder)
    sent.clear()
    assert load(folder) == before
    owner.execute("update cdm.person set year_of_birth = 1951 where person_id = 1")
    assert load(folder) != before
    assert list(sent) == ["cdm.person"]


@pytest.mark.parametrize(
    ("source", "disease", "cause"),
    [
        ({"cdm_schema": "cmd"}, HEART_FAILURE, "has no schema cmd"),
        ({"cdm_schema": "public"}, HEART_FAILURE, "has no table condition_occurrence"),
        ({}, {"name": "gout", "icd10": ["M10"]}, "nobody has the disease's codes"),
        ({"url_variable": "UNSET_URL"}, HEART_FAILURE, "needs the environment variable UNSET_URL"),
    ],
)
def test_a_mistake_names_its_cause(owner, tmp_path, source, disease, cause):
    with pytest.raises(ReindicateError, match=cause):
        load(write_study_of(tmp_path, SERVER | source, disease=disease))


def test_a_table_that_may_not_be_read_is_named(owner, tmp_path, monkeypatch):
    owner.execute(f"create user stranger password '{PASSWORD}'")
    monkeypatch.setenv("CDM_URL", os.environ["CDM_URL"].replace("reader", "stranger"))
    with pytest.raises(ReindicateError, match=r"Vocab\.concept: this user may not read it"):
        load(write_study_of(tmp_path, SERVER, disease=HEART_FAILURE))


def test_the_url_itself_stays_out_of_the_study():
    with pytest.raises(ReindicateError, match="not the URL") as raised:
        parse_study({"name": "x", "source": {"url_variable": "postgresql://me:hunter2@host/db"}})
    assert "hunter2" not in str(raised.value)


def test_gibleed_gives_the_same_cohorts_as_its_files_and_atlas_the_known_events(
    owner, shared_data, tmp_path
):
    sample = shared_data / "claims/omop_gibleed"
    for path in sample.glob("*.parquet"):
        table = duckdb.sql("from read_parquet(?)", params=[str(path)]).to_arrow_table()
        if table.num_rows:
            owner.adbc_ingest(path.stem, table, db_schema_name="gibleed")
    study = {
        "disease": {"name": "osteoarthritis", "concepts": [80180]},
        "outcomes": [{"name": "bleed", "atlas": "bleed.json"}],
        "candidates": {"only": ["celecoxib"]},
        "comparator": {"strategies": ["named"], "drugs": ["diclofenac"]},
    }
    sources = {
        "files": {"format": "omop", "path": str(sample)},
        "server": {"url_variable": "CDM_URL", "cdm_schema": "gibleed"},
    }
    built = []
    for name, source in sources.items():
        folder = write_study_of(
            tmp_path / name, source, {"bleed.json": definition(192671)}, **study
        )
        refresh_cohorts(folder)
        tables = ["index_dates", "covariates", "outcomes", "trial_members", "attrition"]
        built.append({table: rows(folder, f"from cohorts.{table}") for table in tables})
    assert built[0] == built[1]
    assert rows(
        folder,
        "select is_user, count(*), count_if(event_day > 0) from cohorts.trial_members "
        "left join cohorts.outcomes using (index_id) where trial_id = 0 group by all",
    ) == [(False, 830, 124), (True, 1800, 355)]
