"""Each kind of dirt, on a person of its own in one native MarketScan delivery."""

import pytest

from reindicate.errors import ReindicateError
from tests.sources.deliveries import (
    COMBINATION,
    EXTRACT,
    PRIL,
    STATIN,
    build,
    quality,
    rows,
    write_study,
)

DROPS, TABLETS, FOR_GUT = "11111111111", "22222222222", "33333333333"
NDCS = "vocabulary/ndc_ingredient.csv"
VOCABULARY = {
    NDCS: f"""ndc,ingredient_id,ingredient_name,route,atc_code
{STATIN},1,statin,,
{PRIL},2,pril,,
{COMBINATION},1,statin,,
{COMBINATION},2,pril,,
12345067890,3,five-three-two,,
98765432101,4,five-four-one,,
05555555555,5,twin one,,
55555055555,6,twin two,,
{DROPS},7,steroid,OPHTHALMIC,
{TABLETS},7,steroid,ORAL,
{FOR_GUT},8,antibiotic,oral,A07AA09
""",
    "vocabulary/ingredient_atc.csv": """ingredient_id,atc_code
7,A01AC02
7,D07AB19
7,H02AB02
7,S01BA01
8,A07AA09
8,J01XA01
1,C10BA01
1,C10AA05
2,C09AA03
""",
}
PHARMACY = f"""ENROLID,NDCNUM,SVCDATE,DAYSUPP,METQTY
1,71015523,20120101,30,30
1,0071-0155-23,20120102,30,30
1,12345-678-90,20120103,30,30
1,98765-4321-1,20120104,30,30
1,1234567890,20120105,30,30
1,9876543211,20120106,30,30
1,5555555555,20120107,30,30
1,71015523.0,20120108,30,30
2,{COMBINATION},20120101,30,30
3,{STATIN},20120101,30,30
3,{STATIN},20120101,-30,-30
3,{STATIN},20120201,30,30
3,71015523,20120215,30,-30
3,{STATIN},20120301,30,30
3,{STATIN},20120316,-30,-30
3,{PRIL},20120401,30,30
3,{PRIL},20120401,90,90
3,{PRIL},20120401,-90,-90
3,{PRIL},20120501,30,30
3,{PRIL},20120501,30,30
3,{PRIL},20120501,-30,-30
4,{STATIN},20120101,0,30
4,{STATIN},20120201,,30
4,{STATIN},20120304,7000,30
5,{DROPS},20120101,30,5
5,{TABLETS},20120201,30,30
5,{FOR_GUT},20120301,30,30
6,{STATIN},20120101,30,30
7,{STATIN},20120101,30,30
1,99999999999,20120101,30,30
1,99999999999,20120201,30,30
1,{STATIN},,30,30
,{STATIN},20120101,30,30
404,{STATIN},20120101,30,30
"""
OUTPATIENT_2012 = """ENROLID,SVCDATE,DX1,DX2,PROC1
1,20120101,414.01,,99213
1,20120102, 41401 ,v58.69,
1,20120103,42,38.9,
1,20120104,E8300,,
1,20120105,no code,,
"""
OUTPATIENT_2016 = """SVCDATE,DXVER,DX3,DX1,ENROLID
20160101,0,,i25.10,2
20160102,9,,E8300,2
20160103,0,,E8300,2
20160104,,,E8300,2
20160105,,,V5869,2
20160106,0,I4811,U071,2
"""
ENROLMENT = """ENROLID,DTSTART,DTEND,RX,DOBYR,SEX
1,20120101,20120131,1,1950,1
1,20120304,20120331,1,1950,1
1,20120504,20120531,1,1951,1
1,20120601,20120630,0,1952,1
2,20120101,20120630,1,1947,2
3,20120101,,1,1950,1
4,20120101,20121231,1,1950,1
4,20120301,20120201,1,1950,1
5,20120101,20121231,1,1950,
6,20120101,20120131,1,1950,1
6,20120201,20120229,1,1950,2
7,20120101,20120131,1,1950,1
7,20120201,20120229,1,1953,1
"""
MONTHS = ",".join(f"ENRIND{month}" for month in [1, 10, 11, 12, 2, 3, 4, 5, 6, 7, 8, 9])
ANNUAL = f"""ENROLID,YEAR,RX,DOBYR,SEX,{MONTHS}
8,2012,1,1950,1,0,1,1,1,1,1,0,0,0,0,0,0
8,2013,0,1950,1,1,1,1,1,1,1,1,1,1,1,1,1
8,2014,1,1950,1,0,0,0,0,0,0,0,0,0,0,0,0
1,2012,1,1950,1,1,1,1,1,1,1,1,1,1,1,1,1
"""
DELIVERY = VOCABULARY | {
    "claims/ccaed121.csv": PHARMACY,
    "claims/mdcrd121.csv": f"ENROLID,NDCNUM,SVCDATE,DAYSUPP\n2,{COMBINATION},20120101,30\n",
    "claims/ccaeo121.csv": OUTPATIENT_2012,
    "claims/ccaeo161.csv": OUTPATIENT_2016,
    "claims/ccaei121.csv": "ENROLID,ADMDATE,DAYS,PDX,DX15,PPROC\n3,20120310,4,4280,5849,3606\n",
    "claims/ccaes121.csv": "ENROLID,ADMDATE,SVCDATE,DX5\n3,20120310,20120310,4280\n",
    "claims/ccaet121.csv": ENROLMENT,
    "claims/mdcrt121.csv": "ENROLID,DTSTART,DTEND,DOBYR,SEX\n2,20120701,20121231,1947,2\n",
    "claims/ccaea121.csv": ANNUAL,
    "claims/invoice.csv": "item,price\nclaims,1\n",
}


@pytest.fixture(scope="module")
def warehouse(tmp_path_factory):
    root = tmp_path_factory.mktemp("dirty")
    return build(write_study(root, DELIVERY, drug_classes={"Pril": "c02xx"}))


def fills(warehouse, person):
    return rows(
        warehouse,
        "select strftime(fill_date, '%m-%d'), ingredient_name, days_supply from omop.drug_exposure "
        f"join omop.ingredient using (ingredient_id) where person_id = {person}",
    )


def diagnoses(warehouse, person):
    return rows(
        warehouse,
        "select day(condition_date), icd_version, code, group_id from omop.condition_occurrence "
        f"join omop.condition_code using (condition_code_id) where person_id = {person}",
    )


def periods(warehouse, person):
    return rows(
        warehouse,
        f"select start_date, end_date from omop.observation_period where person_id = {person}",
    )


def test_every_spelling_of_an_ndc_maps_but_ten_digits_with_two_known_readings(warehouse):
    assert [(day, name) for day, name, _ in fills(warehouse, 1)] == [
        ("01-01", "statin"),
        ("01-02", "statin"),
        ("01-03", "five-three-two"),
        ("01-04", "five-four-one"),
        ("01-05", "five-three-two"),
        ("01-06", "five-four-one"),
        ("01-08", "statin"),
    ]
    assert quality(warehouse, "drugs", "unmapped_code") == {"99999999999": 2, "5555555555": 1}


def test_a_combination_in_two_files_is_one_exposure_per_ingredient(warehouse):
    assert fills(warehouse, 2) == [("01-01", "pril", 30), ("01-01", "statin", 30)]
    assert list(quality(warehouse, "drugs", "merged").values()) == [2]


def test_a_reversal_cancels_one_original_up_to_14_days_later(warehouse):
    assert fills(warehouse, 3) == [
        ("03-01", "statin", 30),
        ("04-01", "pril", 30),
        ("05-01", "pril", 30),
    ]


def test_supply_has_a_floor_and_a_cap(warehouse):
    assert [days for _, _, days in fills(warehouse, 4)] == [1, 1, 365]
    assert quality(warehouse, "marketscan_pharmacy", "adjusted") == {
        "days of supply empty or 0: counted as 1": 2,
        "days of supply over 365: counted as 365": 1,
    }


def test_eye_drops_are_not_systemic(warehouse):
    steroid = "select fill_date, is_systemic from omop.drug_exposure where ingredient_id = '7'"
    assert rows(warehouse, steroid) == [("2012-01-01", False), ("2012-02-01", True)]


def test_the_primary_class_is_the_studys_else_the_products_else_the_systemic_one(warehouse):
    primary = "select ingredient_id, atc_code from omop.ingredient_class where is_primary"
    assert dict(rows(warehouse, primary)) == {
        "2": "C02XX",
        "8": "A07AA09",
        "7": "H02AB02",
        "1": "C10AA05",
    }


def test_icd_codes_are_cleaned_and_grouped(warehouse):
    assert diagnoses(warehouse, 1) == [
        (1, 9, "41401", "ccs:101"),
        (2, 9, "41401", "ccs:101"),
        (2, 9, "V5869", "ccs:257"),
        (3, 9, "0389", "ccs:2"),
        (3, 9, "042", "ccs:5"),
        (4, 9, "E8300", "ccs:2602"),
    ]
    assert quality(warehouse, "diagnoses", "unmapped_code") == {"NOCODE": 1}


def test_the_icd_version_is_the_stated_one_else_the_only_valid_one_else_the_dates(warehouse):
    assert diagnoses(warehouse, 2)[:5] == [
        (1, 10, "I2510", "ccs:101"),
        (2, 9, "E8300", "ccs:2602"),
        (3, 10, "E8300", "ccs:58"),
        (4, 10, "E8300", "ccs:58"),
        (5, 9, "V5869", "ccs:257"),
    ]


def test_a_code_newer_than_ccs_takes_its_prefixs_group_or_its_own(warehouse):
    assert diagnoses(warehouse, 2)[5:] == [
        (6, 10, "I4811", "ccs:106"),
        (6, 10, "U071", "icd10:U07"),
    ]


def test_an_admission_gives_one_stay_inpatient_diagnoses_and_procedures(warehouse):
    assert rows(warehouse, "from omop.inpatient_stay") == [(3, "2012-03-10", "2012-03-14")]
    inpatient = "select person_id, count(*) from omop.condition_occurrence where is_inpatient"
    assert rows(warehouse, f"{inpatient} group by all") == [(3, 2)]
    procedures = rows(
        warehouse,
        "select person_id, group_id from omop.events join omop.event_codes using (domain, code_id) "
        "where domain = 'procedure'",
    )
    assert procedures == [(1, "hcpcs:992"), (3, "icd9:36")]


def test_the_primary_diagnosis_is_pdx_or_else_dx1_wherever_its_column_stands(warehouse):
    secondary = rows(
        warehouse,
        "select code from omop.condition_occurrence "
        "join omop.condition_code using (condition_code_id) where not is_primary",
    )
    assert secondary == [("0389",), ("5849",), ("I4811",), ("V5869",)]


def test_a_gap_of_32_days_is_bridged_and_one_of_33_is_not(warehouse):
    assert periods(warehouse, 1) == [("2012-01-01", "2012-03-31"), ("2012-05-04", "2012-05-31")]


def test_moving_to_medicare_keeps_enrolment_continuous(warehouse):
    assert periods(warehouse, 2) == [("2012-01-01", "2012-12-31")]


def test_open_enrolment_ends_with_the_data(warehouse):
    assert periods(warehouse, 3) == [("2012-01-01", "2016-01-06")]


def test_annual_flags_become_months(warehouse):
    assert periods(warehouse, 8) == [("2012-02-01", "2012-03-31"), ("2012-10-01", "2012-12-31")]


def test_people_with_conflicting_records_are_left_out(warehouse):
    people = rows(warehouse, "select person_id, sex from omop.person")
    assert people == [(1, "M"), (2, "F"), (3, "M"), (4, "M"), (5, None), (8, "M")]
    assert quality(warehouse, "people", "dropped") == {
        "person with conflicting sex": 1,
        "person with conflicting birth years": 1,
    }


def test_every_row_is_kept_or_dropped_for_a_reason(warehouse):
    assert quality(warehouse, "marketscan_pharmacy", "read") == {"2 files": 35}
    assert quality(warehouse, "marketscan_pharmacy", "kept") == {None: 18}
    assert quality(warehouse, "marketscan_pharmacy", "dropped") == {
        "no person id": 1,
        "unknown person": 1,
        "no valid date": 1,
        "person with conflicting sex": 1,
        "person with conflicting birth years": 1,
        "unmapped drug code": 3,
        "reversed fill": 4,
        "reversal": 4,
        "reversal without an original": 1,
    }
    assert quality(warehouse, "marketscan_enrolment", "dropped") == {
        "no drug benefit": 1,
        "ends before it starts": 1,
        "person with conflicting sex": 2,
        "person with conflicting birth years": 2,
    }
    assert quality(warehouse, "marketscan_annual_enrolment", "kept") == {None: 1}
    assert quality(warehouse, "marketscan_annual_enrolment", "dropped") == {
        "no drug benefit": 1,
        "enrolled in no month": 1,
        "the monthly table has this year": 1,
    }


def test_a_file_that_is_not_read_is_listed(warehouse):
    [listed] = quality(warehouse, "files", "not_read")
    assert listed.startswith("claims/invoice.csv")


def test_the_gap_that_is_bridged_can_be_set(tmp_path):
    warehouse = build(write_study(tmp_path, DELIVERY, max_gap_days=33))
    assert periods(warehouse, 1) == [("2012-01-01", "2012-05-31")]


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({NDCS: "ndc,ingredient_id,ingredient_name\n1,1,other\n"}, "vocabulary: only 0 of 2 fills"),
        ({NDCS: None}, "vocabulary: no drug vocabulary was found"),
        ({"claims/demo.csv": None}, "path: under 2% of fills .*without a year of birth"),
    ],
)
def test_the_run_stops_when_next_to_nothing_can_be_used(tmp_path, files, cause):
    with pytest.raises(ReindicateError, match=f"^study.yml: source.{cause}"):
        build(write_study(tmp_path, EXTRACT | files))


def test_a_class_for_an_unknown_drug_is_refused(tmp_path):
    with pytest.raises(ReindicateError, match=r"drug_classes: .* no ingredient 'statni'"):
        build(write_study(tmp_path, EXTRACT, drug_classes={"statni": "C10AA"}))


def test_years_without_claims_are_called_out(tmp_path):
    enrolment = "".join(f"{person},20120101,20131231,1950,1\n" for person in range(3, 53))
    files = EXTRACT | {"claims/ccaet121.csv": f"ENROLID,DTSTART,DTEND,DOBYR,SEX\n{enrolment}"}
    [warning] = quality(build(write_study(tmp_path, files)), "drugs", "empty_years")
    assert "in 2013: is a file missing?" in warning
