"""What MarketScan's other tables and flags say, each on a person of its own."""

import json

import pytest

from reindicate.study import StudyFolder
from reindicate.warehouse import refresh_cohorts, run_dbt
from tests.sources.deliveries import CROSSWALK, STATIN, quality, rows, write_files

CARVED_OUT, DUAL, RAISED, TURNS_NINETY, CONFLICTING = range(11, 16)
ENROLMENT = [
    *((person, 2023, 1950, 1, 0) for person in range(1, 11)),
    (CARVED_OUT, 2023, 1950, 0, 0),
    (DUAL, 2023, 1950, 1, 1),
    *((RAISED, year, year - 90, 1, 0) for year in range(2018, 2024)),
    *((TURNS_NINETY, year, max(1929, year - 90), 1, 0) for year in range(2015, 2024)),
    (CONFLICTING, 2022, 1932, 1, 0),
    (CONFLICTING, 2023, 1950, 1, 0),
]
DELIVERY = {
    "claims/medicaid_t_2023.csv": "ENROLID,DTSTART,DTEND,DOBYR,SEX,MHSACOVG,MEDICARE\n"
    + "".join(
        f"{person},{year}-01-01,{year}-12-31,{born},1,{is_captured},{is_dual}\n"
        for person, year, born, is_captured, is_dual in ENROLMENT
    ),
    "claims/medicaid_d_2023.csv": f"ENROLID,NDCNUM,SVCDATE,DAYSUPP\n1,{STATIN},2023-03-01,30\n",
    "claims/medicaid_o_2023.csv": """ENROLID,SVCDATE,DX1,STDPLAC
1,2023-06-01,I509,11
2,2023-06-01,I509,21
7,2023-06-01,E8720,11
8,2023-06-01,E8843,11
9,2016-06-01,E8497,11
9,2016-06-02,L600,11
10,2023-06-01,V5869,11
10,2023-06-02,H6120,11
""",
    "claims/medicaid_f_2023.csv": """ENROLID,SVCDATE,TSVCDAT,DX1,BILLTYP,CASEID
3,2023-06-01,2023-06-04,I509,111,
4,2023-06-01,2023-06-01,I509,131,77
5,2023-06-01,2023-06-01,I509,131,
""",
    "claims/medicaid_l_2023.csv": "ENROLID,SVCDATE,DX1,STDPLAC\n6,2023-06-01,I509,31\n",
    "vocabulary/ndc_ingredient.csv": CROSSWALK,
}
DIAGNOSES = "from omop.condition_occurrence join omop.condition_code using (condition_code_id)"
OBSERVED = "select person_id from omop.observation_period where person_id > 10"


def study_of(root, outcome, **source):
    study = {
        "name": "test",
        "source": source,
        "disease": "everyone",
        "outcomes": [{"name": "outcome", "icd10": outcome}],
        "candidates": {"min_users": 1},
        "design": {"baseline_days": 30},
    }
    write_files(root, DELIVERY | {"study.yml": json.dumps(study)})
    return StudyFolder.of(root)


@pytest.fixture(scope="module")
def warehouse(tmp_path_factory):
    refresh_cohorts(folder := study_of(tmp_path_factory.mktemp("medicaid"), ["I50", "L60"]))
    return folder


def test_hospital_rows_of_tables_o_and_f_are_inpatient_and_table_l_is_read(warehouse):
    found = rows(warehouse, f"select person_id, is_inpatient {DIAGNOSES} where code = 'I509'")
    assert dict(found) == {1: False, 2: True, 3: True, 4: True, 5: False, 6: False}
    assert rows(warehouse, "from omop.inpatient_stay") == [(3, "2023-06-01", "2023-06-04")]


def test_e_codes_newer_than_ccs_are_icd10_in_recent_claims_alone(warehouse):
    found = rows(warehouse, f"select code, icd_version {DIAGNOSES} where code[1] in ('E', 'V')")
    assert dict(found) == {"E8720": 10, "E8843": 10, "E8497": 9, "V5869": 9}


def test_a_birth_year_raised_from_age_90_is_no_conflict(warehouse):
    born = rows(
        warehouse, f"select person_id, year_of_birth from omop.person where person_id > {DUAL}"
    )
    assert dict(born) == {RAISED: 1928, TURNS_NINETY: 1929}


def test_months_on_medicare_too_do_not_count(warehouse):
    assert rows(warehouse, OBSERVED) == [(CARVED_OUT,), (RAISED,), (TURNS_NINETY,)]
    dropped = quality(warehouse, "marketscan_enrolment", "dropped")
    assert dropped["also on Medicare, which pays first"] == 1


@pytest.mark.parametrize(
    ("outcome", "source"), [(["E90-G00"], {}), (["I50"], {"require_mental_health_claims": True})]
)
def test_a_study_of_mental_health_needs_its_claims_to_be_captured(tmp_path, outcome, source):
    run_dbt(
        folder := study_of(tmp_path, outcome, **source), ["+observation_period"], read_claims=True
    )
    assert rows(folder, OBSERVED) == [(RAISED,), (TURNS_NINETY,)]


def test_the_results_say_that_death_does_not_compete(warehouse):
    [said] = quality(warehouse, "people", "death_does_not_compete")
    assert "people who die are censored" in said


def test_a_built_in_control_that_overlaps_the_outcome_is_left_out(warehouse):
    controls = "from cohorts.code_set_matches where role = 'negative_control'"
    assert rows(warehouse, f"select name, problem[:11] {controls}") == [
        ("impacted cerumen", None),
        ("ingrowing nail", "is left out"),
    ]
    excluded = "from cohorts.control_exclusions join cohorts.outcome_definitions using (outcome_id)"
    assert rows(warehouse, f"select outcome {excluded}") == [("ingrowing nail",)]
