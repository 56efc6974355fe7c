"""What vendors' and OHDSI's layouts hold, and the public samples do not."""

import pytest

from tests.sources.deliveries import (
    CROSSWALK,
    STATIN,
    build,
    load,
    quality,
    rows,
    write_study,
)

DIAGNOSES = (
    "select code, is_inpatient "
    "from omop.condition_occurrence join omop.condition_code using (condition_code_id)"
)
PERIODS = "select person_id, end_date from omop.observation_period"


def records(domain, date, *lines):
    header = (
        f"person_id,{domain}_concept_id,{domain}_{date},{domain}_source_value,"
        f"{domain}_source_concept_id,visit_occurrence_id"
    )
    return "\n".join([header, *(f"1,7,2016-02-01,{line}" for line in lines)]) + "\n"


@pytest.fixture(scope="module")
def cdm(tmp_path_factory):
    tables = {
        "person": "person_id,gender_concept_id,year_of_birth\n1,8532,1950\n",
        "observation_period": (
            "person_id,observation_period_start_date,observation_period_end_date\n"
            "1,2016-01-01,2016-12-31\n"
        ),
        "visit_occurrence": (
            "visit_occurrence_id,person_id,visit_concept_id,visit_start_date\n9,1,50,2016-02-01\n"
        ),
        "condition_occurrence": records("condition", "start_date", "I10,0,9", "I50.13,43,"),
        "observation": records(
            "observation",
            "date",
            *["old infarction,41,9", "V12.54,0,", "Z87891,,"],
            # HCPCS and CPT codes that are ICD codes too, and a survey.
            *["G0008,42,", "99213,0,", "67875-5,0,"],
        ),
        "measurement": records("measurement", "date", "Z68.41,0,", "2345-7,0,", "80053,0,"),
        "procedure_occurrence": records("procedure", "date", "Z51.11,0,", "36.06,0,", "G0008,42,"),
        "drug_exposure": (
            "person_id,drug_concept_id,drug_exposure_start_date,drug_source_value,"
            f"route_concept_id,route_source_value\n1,0,2016-03-01,{STATIN},4302785,\n"
            f"1,0,2016-03-02,{STATIN},44,\n1,0,2016-03-03,{STATIN},0,Both Eyes\n"
        ),
        "concept": (
            "concept_id,concept_name,vocabulary_id,concept_class_id,concept_code\n"
            "41,Old myocardial infarction,ICD10CM,code,I25.2\n42,Vaccination,HCPCS,code,G0008\n"
            "44,Gingival,SNOMED,Qualifier Value,1\n"
            "43,Linksherzinsuffizienz,ICD10GM,code,I50.13\n"
        ),
        "concept_ancestor": "ancestor_concept_id,descendant_concept_id\n9201,50\n",
    }
    files = {f"claims/{name}.csv": text for name, text in tables.items()}
    files["vocabulary/ndc_ingredient.csv"] = CROSSWALK
    return build(write_study(tmp_path_factory.mktemp("cdm"), files, format="omop"))


def test_an_icd_diagnosis_counts_in_whichever_omop_table_it_was_moved_to(cdm):
    assert rows(cdm, DIAGNOSES) == [
        ("I10", True),
        ("I252", True),
        ("I5013", False),
        ("V1254", False),
        ("Z5111", False),
        ("Z6841", False),
        ("Z87891", False),
    ]
    procedures = rows(cdm, "select group_name from omop.event_codes where domain = 'procedure'")
    assert procedures == [("HCPCS G00",), ("ICD-9 procedure 36",)]


def test_other_observations_and_measurements_are_counted_without_a_warning(cdm):
    assert quality(cdm, "omop_observation", "kept") == {None: 6}
    assert quality(cdm, "omop_measurement", "dropped") == {"not an ICD diagnosis": 2}
    assert rows(cdm, "from quality.data_quality where severity = 'warning'") == []


def test_routes_to_the_eye_and_gums_are_not_systemic(cdm):
    assert rows(cdm, "select is_systemic from omop.drug_exposure") == [(False,)] * 3


@pytest.fixture(scope="module")
def medicaid(tmp_path_factory):
    files = {
        "claims/medicaid_t_2016.csv": (
            "ENROLID,DOBYR,SEX,DTSTART,DTEND,DRUGCOVG\n1,1950,1,2016-01-01,2016-12-31,1\n"
            "2,1950,1,2016-01-01,2016-12-31,0\n3,1950,1,2016-01-01,2078-12-31,1\n"
            "4,1950,1,2016-01-01,2999-12-31,1\n"
        ),
        "claims/medicaid_d_2016.csv": (
            "ENROLID,NDCNUM,SVCDATE,DAYSUPP\n"
            + f"1,{STATIN},2016-06-30,30\n" * 10_000
            + f"1,{STATIN},2061-06-30,30\n"
        ),
        "claims/medicaid_f_2016.csv": "ENROLID,SVCDATE,DX9\n1,2016-02-01,I10\n",
        "vocabulary/ndc_ingredient.csv": (
            f"ndc,ingredient_id,ingredient_name,atc_code\n{STATIN},1,aspirin,N02BA\n"
        ),
        "vocabulary/ingredient_atc.csv": "ingredient_id,atc_code\n1,B01AC06\n1,N02BA01\n",
    }
    return build(write_study(tmp_path_factory.mktemp("medicaid"), files))


def test_medicaid_names_its_drug_benefit_differently(medicaid):
    assert quality(medicaid, "marketscan_enrolment", "dropped") == {"no drug benefit": 1}


def test_open_enrolment_ends_with_the_data_despite_a_mistyped_year(medicaid):
    assert rows(medicaid, PERIODS) == [(1, "2016-12-31"), (3, "2016-06-30"), (4, "2016-06-30")]


def test_facility_claims_give_their_diagnoses(medicaid):
    assert rows(medicaid, DIAGNOSES) == [("I10", False)]


def test_a_products_level_4_class_chooses_among_its_ingredients_classes(medicaid):
    classes = rows(medicaid, "select atc_code, is_primary from omop.ingredient_class")
    assert classes == [("B01AC06", False), ("N02BA01", True)]


def test_tuvas_clinical_medications_are_not_taken_for_pharmacy_claims(tmp_path):
    fills = f"person_id,ndc_code,dispensing_date\n1,{STATIN},2016-04-01\n"
    files = {
        "claims/eligibility.csv": (
            "person_id,gender,birth_date,enrollment_start_date,enrollment_end_date\n"
            "1,female,1950-05-06,2016-01-01,2016-06-30\n"
        ),
        "claims/medical_claim.csv": "person_id,claim_start_date,diagnosis_code_1\n1,20160301,I10\n",
        "claims/pharmacy_claim.csv": fills,
        "claims/medication.csv": fills,
    }
    folder = write_study(tmp_path, files, format="tuva")
    load(folder)
    assert rows(folder, "select count(*) from raw.tuva_pharmacy_claim") == [(1,)]
