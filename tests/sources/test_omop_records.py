"""Each way in which OMOP records a diagnosis or a drug, on a person of its own."""

import json
import shutil

import polars as pl
import pytest

from reindicate.simulation.settings import Settings
from reindicate.simulation.study_folder import simulate
from reindicate.study import StudyFolder
from reindicate.warehouse import refresh_cohorts
from tests.sources.deliveries import quality, rows, write_files

FAILURE, LEFT_FAILURE, SPRAIN, KIDNEY, DIABETIC_KIDNEY, STROKE_HISTORY, OBESITY = range(11, 18)
STROKE, RASH, SMOKER, BYPASS, UNUSED, READ_CODE, ICD_CONCEPT, KNEE_CODE = range(18, 26)
CONCEPTS = [
    (1, "alpha", "RxNorm", "Ingredient", "1"),
    *((n, f"concept {n}", "SNOMED", "Disorder", f"{n}000001") for n in range(11, 21)),
    (BYPASS, "bypass", "CPT4", "CPT4", "33533"),
    (26, "HbA1c", "LOINC", "Lab Test", "4548-4"),
    (UNUSED, "unused", "SNOMED", "Disorder", "22000001"),
    (READ_CODE, "rash", "Read", "Read", "M2y42"),
    (ICD_CONCEPT, "heart failure", "ICD10CM", "code", "I50.9"),
    (KNEE_CODE, "a local code", "Local", "code", "I50.9"),
    *(
        (30 + n, code, "ICD10CM", "code", code)
        for n, code in enumerate(["N18.9", "E11.22", "Z86.73", "Z68.41"])
    ),
]
MAPS_TO = [
    *[(ICD_CONCEPT, FAILURE), (READ_CODE, RASH), (30, KIDNEY), (31, KIDNEY)],
    *[(31, DIABETIC_KIDNEY), (32, STROKE_HISTORY), (33, OBESITY)],
]
CODE_SETS = {
    "failure": {"icd9": ["428"], "icd10": ["I50"]},
    "stroke": {"icd10": ["I61"]},
    "diabetes": {"icd10": ["E11"]},
    "history": {"icd10": ["Z86.73", "Z68.4"]},
    "mixed": {"concepts": [SMOKER, BYPASS, UNUSED]},
    "read": {"concepts": [READ_CODE]},
    "primary": {"icd10": ["I21"], "position": "primary"},
    "bypass": {"procedures": ["33530-33536"]},
    "high": {"measurement": {"loinc": ["4548-4"], "above": 9, "unit": "%"}},
    "low": {"measurement": {"concepts": [26], "below": 49, "unit": "mmol/mol"}},
    "icd concept": {"concepts": [ICD_CONCEPT]},
}
IS_FAILURE = {"failure", "icd concept"}
# Table, concept, source value, source concept, and the code sets that the record belongs to.
RECORDS = [
    ("condition", FAILURE, "I50.9", 0, IS_FAILURE),
    ("condition", 0, "I509", 0, IS_FAILURE),
    ("condition", 0, "local text", ICD_CONCEPT, IS_FAILURE),
    ("condition", 0, "ICD10CM:I50.9", 0, IS_FAILURE),
    ("condition", 0, "ICD-9 4280", 0, {"failure"}),
    ("condition", 0, "Heart failure | I50.9", 0, IS_FAILURE),
    ("condition", 0, "I50.9 Heart failure", 0, IS_FAILURE),
    ("condition", 0, "Heart failure (428.0)", 0, {"failure"}),
    ("condition", FAILURE, "11000001", FAILURE, IS_FAILURE),
    ("condition", FAILURE, "", 0, IS_FAILURE),
    ("condition", LEFT_FAILURE, "", 0, IS_FAILURE),
    # The vocabulary lacks this mapping, and the first of these two rows shows it.
    ("condition", STROKE, "I61.9", 0, {"stroke"}),
    ("condition", STROKE, "", 0, {"stroke"}),
    ("condition", KIDNEY, "", 0, set()),
    ("condition", DIABETIC_KIDNEY, "", 0, {"diabetes"}),
    # Other systems' codes that look like ICD.
    ("condition", SPRAIN, "42817", 0, set()),
    ("condition", SPRAIN, "4280", 0, set()),
    ("condition", SPRAIN, "I509", 0, set()),
    ("condition", SPRAIN, "I50.9", KNEE_CODE, set()),
    ("condition", 0, "I61..00", 0, set()),
    ("condition", 0, "Read:I610", 0, set()),
    ("procedure", 0, "I50.1", 0, set()),
    ("observation", STROKE_HISTORY, "", 0, {"history"}),
    ("observation", 0, "ICD10CM:Z86.73", 0, {"history"}),
    ("measurement", OBESITY, "", 0, {"history"}),
    ("observation", SMOKER, "", 0, {"mixed"}),
    ("observation", 0, "", SMOKER, {"mixed"}),
    ("procedure", BYPASS, "", 0, {"mixed", "bypass"}),
    ("procedure", 0, "", BYPASS, {"mixed", "bypass"}),
    ("procedure", 0, "33535", 0, {"bypass"}),
    ("condition", RASH, "M2y42", READ_CODE, {"read"}),
    ("condition", RASH, "", 0, {"read"}),
]
PRELIMINARY, REFILLED, LONG_USE, NO_END, REPORTED, REPORTED_FIRST, REPORTED_TOO = range(101, 108)
SELF_REPORT = 32865
EXPOSURES = [
    (REFILLED, "2018-01-01", "2018-06-29", 30, 0),
    (LONG_USE, "2018-01-01", "2019-06-30", "", 0),
    (NO_END, "2018-01-01", "2018-01-01", 90, 0),
    (REPORTED, "2018-01-01", "", "", SELF_REPORT),
    (REPORTED_FIRST, "2017-06-01", "", "", SELF_REPORT),
    (REPORTED_FIRST, "2018-01-01", "", 30, 0),
    (REPORTED_TOO, "2018-01-01", "", "", SELF_REPORT),
    (REPORTED_TOO, "2018-01-01", "", 30, 0),
]
RESULTS = [
    (REFILLED, 26, "", 9.5, 8554, ""),
    (LONG_USE, 0, "4548-4", 9.5, 0, "Percent"),
    (NO_END, 26, "", 48, 9579, ""),
    (REPORTED, 26, "", 9, 8554, ""),
    (REPORTED_TOO, 26, "", 50, "", ""),
]
TABLES = {
    "condition": ("condition_occurrence", "start_date"),
    "procedure": ("procedure_occurrence", "date"),
    "observation": ("observation", "date"),
    "measurement": ("measurement", "date"),
}
MATCHES = (
    "select person_id, name from cohorts.code_set_events join study.code_sets using (code_set_id) "
    "where confirms_date is not null"
)
USERS = "select person_id, protocol_days from cohorts.index_dates"


def csv(header, lines):
    return "\n".join([header, *(",".join(map(str, line)) for line in lines)]) + "\n"


def cdm_tables():
    people = [*range(len(RECORDS)), *range(PRELIMINARY, REPORTED_TOO + 1)]
    tables = {
        "person": csv(
            "person_id,year_of_birth,gender_concept_id", [(n, 1950, 8507) for n in people]
        ),
        "observation_period": csv(
            "person_id,observation_period_start_date,observation_period_end_date",
            [(n, "2016-01-01", "2021-12-31") for n in people],
        ),
        "drug_exposure": csv(
            "drug_concept_id,person_id,drug_exposure_start_date,drug_exposure_end_date,days_supply,"
            "drug_type_concept_id",
            [(1, *exposure) for exposure in EXPOSURES],
        ),
        "concept": csv(
            "concept_id,concept_name,vocabulary_id,concept_class_id,concept_code", CONCEPTS
        ),
        "concept_relationship": csv(
            "concept_id_1,concept_id_2,relationship_id", [(*link, "Maps to") for link in MAPS_TO]
        ),
        "concept_ancestor": csv(
            "ancestor_concept_id,descendant_concept_id", [(FAILURE, LEFT_FAILURE)]
        ),
    }
    for domain, (table, date) in TABLES.items():
        columns = ["concept_id", "source_value", "source_concept_id", date, "status_concept_id"]
        tables[table] = csv(
            ",".join(["person_id", *(f"{domain}_{column}" for column in columns)]),
            [(n, *row[1:4], "2018-06-01", 0) for n, row in enumerate(RECORDS) if row[0] == domain],
        )
    tables["condition_occurrence"] += f"{PRELIMINARY},{FAILURE},I50.9,0,2018-06-01,32899\n"
    tables["condition_occurrence"] += f"{REFILLED},0,I21.9,0,2018-06-01,32902\n"
    tables["condition_occurrence"] += f"{LONG_USE},0,I21.9,0,2018-06-01,32908\n"
    tables["measurement_2"] = csv(
        "person_id,measurement_concept_id,measurement_source_value,value_as_number,"
        "unit_concept_id,unit_source_value,measurement_date",
        [(*result, "2017-06-01") for result in RESULTS],
    )
    return {f"claims/{name}.csv": text for name, text in tables.items()}


def built(root, **source):
    study = {
        "name": "test",
        "source": {"format": "omop", **source},
        "disease": "everyone",
        "covariates": [{"name": name, **codes} for name, codes in CODE_SETS.items()],
        "candidates": {"min_users": 1},
        "design": {"gap_days": 1},
    }
    write_files(root, cdm_tables() | {"study.yml": json.dumps(study)})
    refresh_cohorts(folder := StudyFolder.of(root))
    return folder


@pytest.fixture(scope="module")
def cdm(tmp_path_factory):
    return built(tmp_path_factory.mktemp("cdm"))


def test_a_record_is_in_the_code_sets_that_mean_it_and_no_others(cdm):
    matches = rows(cdm, MATCHES)
    found = [
        (*record[:4], {name for person, name in matches if person == n})
        for n, record in enumerate(RECORDS)
    ]
    assert found == RECORDS


def test_an_item_that_matches_nothing_is_called_out_by_itself(cdm):
    problems = dict(rows(cdm, "select name, problem from cohorts.code_set_matches"))
    assert problems["mixed"] == f"finds no record with concept {UNUSED}"
    assert "has no concepts, though many diagnoses" in problems["failure"]


def test_position_and_a_results_unit_decide_what_counts(cdm):
    assert [match for match in rows(cdm, MATCHES) if match[0] > PRELIMINARY] == [
        (REFILLED, "high"),
        (REFILLED, "primary"),
        (LONG_USE, "high"),
        (NO_END, "low"),
    ]
    problems = dict(rows(cdm, "select name, problem from cohorts.code_set_matches"))
    assert problems["high"] == "leaves out results in mmol/mol, no unit"
    assert quality(cdm, "omop_measurement", "kept") == {None: 1 + len(RESULTS)}


def test_a_preliminary_diagnosis_is_counted_and_dropped(cdm):
    assert PRELIMINARY not in dict(rows(cdm, MATCHES))
    assert quality(cdm, "omop_condition_occurrence", "dropped") == {"preliminary diagnosis": 1}


def test_use_lasts_to_the_end_date_and_a_report_is_earlier_use_but_no_start(cdm):
    assert dict(rows(cdm, USERS)) == {REFILLED: 181, LONG_USE: 547, NO_END: 91, REPORTED_TOO: 31}
    lost = "select n_lost from cohorts.attrition where unit = 'people' and rule like '%own report'"
    assert rows(cdm, lost) == [(2,)]


def test_reports_and_preliminary_diagnoses_can_be_counted(tmp_path):
    cdm = built(tmp_path, count_reported_drugs=True, count_preliminary_diagnoses=True)
    assert (PRELIMINARY, "failure") in rows(cdm, MATCHES)
    assert dict(rows(cdm, USERS)).keys() >= {REPORTED, REPORTED_FIRST}


def test_a_population_gives_the_same_cohorts_however_its_diagnoses_are_recorded(tmp_path):
    settings = Settings(people=400, drugs=8, negative_controls=2, rare_codes=30, format="omop")
    original = simulate(tmp_path / "simulated", settings)
    code = pl.col("condition_source_value")
    is_icd10 = pl.col("condition_start_date") >= "2015-10-01"
    spellings = {
        "source values": code,
        "prefixed": pl.when(is_icd10).then("ICD10CM:" + code).otherwise("ICD9CM:" + code),
        "standard concepts alone": pl.lit(None, pl.String),
    }
    found = []
    for name, spelling in spellings.items():
        folder = StudyFolder.of(shutil.copytree(original.root, tmp_path / name, symlinks=True))
        for path in (folder.root / "claims").rglob("condition_occurrence*.csv"):
            pl.read_csv(path, infer_schema=False).with_columns(
                condition_source_value=spelling, condition_source_concept_id=0
            ).write_csv(path)
        refresh_cohorts(folder)
        tables = ["index_dates", "outcomes", "trial_members", "covariates", "covariate_definitions"]
        found.append([rows(folder, f"from cohorts.{table}") for table in tables])
        coded = rows(folder, "select distinct icd_version is not null from omop.condition_code")
        assert coded == [(name != "standard concepts alone",)]
    assert all(found[0])
    assert found[0] == found[1] == found[2]
