"""What is particular to the Tuva input layer and to DE-SynPUF."""

from tests.sources.deliveries import CROSSWALK, STATIN, build, quality, rows, write_study

VOCABULARY = {"vocabulary/ndc_ingredient.csv": CROSSWALK}
PERIODS = (
    "select person_source_value, start_date, end_date "
    "from omop.observation_period join omop.person using (person_id)"
)


def test_tuva_is_read_under_either_key(tmp_path):
    files = {
        "claims/eligibility.csv": (
            "patient_id,gender,birth_date,death_date,enrollment_start_date,enrollment_end_date\n"
            "p1,female,1950-05-06,,2016-01-01,2016-06-30\n"
            "p1,female,1950-05-06,2017-02-03,2016-07-01,2017-12-31\n"
            "p2,male,1950-05-06,2016-07-10,2016-01-01,2016-06-30\n"
            "p3,male,1950-05-06,2016-12-01,2016-01-01,2016-06-30\n"
        ),
        "claims/medical_claim.csv": (
            "patient_id,person_id,claim_start_date,discharge_date,bill_type_code,"
            "place_of_service_code,diagnosis_code_type,diagnosis_code_25\n"
            "old,p1,2016-03-01,2016-03-04,0111,,icd-10-cm,E8300\n"
            "old,p1,2016-03-02,,,21,icd-9-cm,E8300\n"
            "old,p1,2016-03-09,,131,,,I10\n"
        ),
        "claims/lab_result.csv": (
            "person_id,source_code,normalized_code,result,source_units,result_date,status\n"
            "p1,A1C,4548-4,7.5,%,2016-03-01,final\np1,4548-4,,>14,,2016-03-02,final\n"
            "p1,A1C,4548-4,pending,%,2016-03-03,\np1,A1C,4548-4,8,%,2016-03-04,entered-in-error\n"
        ),
        "claims/pharmacy_claim.csv": f"person_id,ndc_code,dispensing_date\np1,{STATIN},20160401\n",
    }
    warehouse = build(write_study(tmp_path, files | VOCABULARY, format="tuva"))
    assert rows(warehouse, PERIODS)[0] == ("p1", "2016-01-01", "2017-02-03")
    assert quality(warehouse, "people", "died_in_grace_period") == {
        "up to 60 days after observation ends: counted": 1
    }
    assert list(quality(warehouse, "people", "died_later").values()) == [1]
    assert quality(warehouse, "people", "death_competes")
    assert rows(
        warehouse,
        "select day(condition_date), icd_version, is_inpatient "
        "from omop.condition_occurrence join omop.condition_code using (condition_code_id)",
    ) == [(1, 10, True), (2, 9, True), (9, 10, False)]
    results = "from omop.events join omop.event_codes using (domain, code_id) where value > 0"
    assert rows(warehouse, f"select code, value, unit {results}") == [
        ("4548-4", 7.5, "%"),
        ("4548-4", 14, "%"),
    ]
    assert quality(warehouse, "tuva_lab_result", "dropped") == {
        "result is not a number": 1,
        "cancelled result": 1,
    }
    stays = "select start_date, end_date from omop.inpatient_stay"
    assert rows(warehouse, stays) == [("2016-03-01", "2016-03-04")]
    assert quality(warehouse, "tuva_pharmacy_claim", "kept") == {None: 1}


def test_synpuf_months_of_coverage_become_periods(tmp_path):
    header = (
        "DESYNPUF_ID,BENE_BIRTH_DT,BENE_DEATH_DT,BENE_SEX_IDENT_CD,PLAN_CVRG_MOS_NUM,"
        "BENE_HMO_CVRAGE_TOT_MONS,BENE_SMI_CVRAGE_TOT_MONS\n"
    )
    months = {
        2008: {"A1": "03,0,12", "B2": "05,0,12", "C3": "00,0,12", "D4": "12,5,12", "E5": "12,0,0"},
        2009: {"A1": "02,0,12", "B2": "00,0,12", "D4": "12,12,12"},
    }
    files = {
        f"claims/DE1_0_{year}_Beneficiary_Summary_File_Sample_1.csv": header
        + "".join(f"{person},19300101,,1,{n}\n" for person, n in covered.items())
        for year, covered in months.items()
    } | {
        "claims/DE1_0_2008_to_2010_Carrier_Claims_Sample_1A.csv": (
            "DESYNPUF_ID,CLM_FROM_DT,ICD9_DGNS_CD_1,LINE_ICD9_DGNS_CD_13\nA1,20081101,4019,V5869\n"
        ),
        "claims/DE1_0_2008_to_2010_Carrier_Claims_Sample_1B.csv": (
            "DESYNPUF_ID,CLM_FROM_DT,ICD9_DGNS_CD_1\n"
        ),
        "claims/DE1_0_2008_to_2010_Prescription_Drug_Events_Sample_1.csv": (
            f"DESYNPUF_ID,SRVC_DT,PROD_SRVC_ID,DAYS_SUPLY_NUM\nA1,20081102,{STATIN},30\n"
        ),
    }
    warehouse = build(write_study(tmp_path, files | VOCABULARY, format="synpuf"))
    assert rows(warehouse, PERIODS) == [
        ("A1", "2008-10-01", "2009-02-28"),
        ("B2", "2008-01-01", "2008-05-31"),
        ("D4", "2008-01-01", "2008-07-31"),
    ]
    assert quality(warehouse, "synpuf_beneficiary", "dropped") == {
        "no drug benefit": 2,
        "in an HMO": 1,
        "without Part A or Part B": 1,
    }
    assert rows(warehouse, "select code from omop.condition_code") == [("4019",), ("V5869",)]
