"""Athena and RxNorm, in their own file layouts, and OMOP data as it is exported."""

import duckdb
import pytest

from reindicate.errors import ReindicateError
from tests.sources.deliveries import (
    EXTRACT,
    build,
    load,
    omop_tables,
    quality,
    rows,
    write_files,
    write_study,
)


def athena(header, *lines):
    return "\n".join([header, *lines]).replace("|", "\t") + "\n"


ATHENA = {
    "vocabulary/CONCEPT.csv": athena(
        "concept_id|concept_name|vocabulary_id|concept_class_id|standard_concept|concept_code",
        "1|timolol|RxNorm|Ingredient|S|10600",
        "2|NA|RxNorm|Ingredient|S|9853",
        '3|"Weave" 5" gauze|SNOMED|Physical Object|S|1',
        "11|timolol 5 MG Oral Tablet|RxNorm|Clinical Drug|S|11",
        "12|timolol 5 MG/ML|RxNorm|Clinical Drug|S|12",
        "15|Ophthalmic Solution|RxNorm|Dose Form||15",
        "13|NA 1 MG / timolol 5 MG Oral Tablet|RxNorm|Clinical Drug|S|13",
        "14|unlinked sodium 5 MG / timolol maleate 1 MG Oral Tablet|RxNorm|Clinical Drug|S|14",
        "16|calcium acetate 667 MG Oral Capsule|RxNorm|Clinical Drug|S|16",
        "21|Blocadren|NDC|11-digit NDC||00000000021",
        "22|Timoptic|NDC|11-digit NDC||00000000022",
        "23|Duo|NDC|11-digit NDC||00000000023",
        "31|timolol|ATC|ATC 5th|C|C07AA06",
        "32|timolol|ATC|ATC 5th|C|S01ED01",
        "33|Beta blocking agents, non-selective|ATC|ATC 4th|C|C07AA",
        "41|Heart disease|SNOMED|Disorder|S|56265001",
        "42|Heart failure|SNOMED|Disorder|S|84114007",
        "43|Congestive heart failure|ICD9CM|4-dig billing code||428.0",
        "44|Heart failure, unspecified|ICD10CM|4-char billing code||I50.9",
        "45|Local code|Read|Read||G580.",
    ),
    "vocabulary/CONCEPT_RELATIONSHIP.csv": athena(
        "concept_id_1|concept_id_2|relationship_id|valid_start_date|invalid_reason",
        *["21|11|Maps to|19700101|", "22|12|Maps to|19700101|", "23|13|Maps to|19700101|"],
        *["21|13|Maps to|19700101|D", "43|42|Maps to|19700101|", "44|42|Maps to|19700101|"],
        *["42|41|Is a|19700101|", "12|15|RxNorm has dose form|19700101|"],
    ),
    "vocabulary/CONCEPT_ANCESTOR.csv": athena(
        "ancestor_concept_id|descendant_concept_id",
        *["1|11", "1|12", "1|13", "2|13", "31|1", "32|1", "33|1", "31|11", "32|12"],
    ),
}
CLAIMS = {name: text for name, text in EXTRACT.items() if name.startswith("claims")} | {
    "claims/drug/drug12.csv": (
        "ENROLID,NDCNUM,SVCDATE,DAYSUPP\n1,21,20120101,30\n1,22,20120102,30\n1,23,20120103,30\n"
    ),
    "claims/outpatient/outpat12.csv": "ENROLID,DX1,SVCDATE\n1,4280,20120101\n",
}
EXPOSURES = (
    "select day(fill_date), ingredient_name, is_systemic from omop.drug_exposure "
    "join omop.ingredient using (ingredient_id)"
)
EXPECTED = [(1, "timolol", True), (2, "timolol", False), (3, "NA", True), (3, "timolol", True)]
CLASSES = "select atc_code, is_primary from omop.ingredient_class"


def test_an_athena_export_maps_claims(tmp_path):
    warehouse = build(write_study(tmp_path, CLAIMS | ATHENA))
    assert rows(warehouse, EXPOSURES) == EXPECTED
    assert rows(warehouse, "from omop.ingredient") == [
        ("1", "timolol", "10600"),
        ("2", "NA", "9853"),
    ]
    assert rows(warehouse, CLASSES) == [("C07AA06", True), ("S01ED01", False)]
    assert rows(warehouse, "select code, concept_id from omop.condition_code") == [("4280", 42)]
    assert rows(warehouse, "from omop.concept_ancestor") == [(41, 42), (42, 42)]


def test_rxnorms_release_maps_claims(tmp_path):
    names = [
        (10600, "RXNORM", "IN", "10600", "timolol"),
        (10600, "ATC", "IN", "S01ED01", "timolol"),
        (10600, "ATC", "IN", "C07AA06", "timolol"),
        (9853, "RXNORM", "IN", "9853", "NA"),
        (5, "RXNORM", "SCDC", "5", "timolol 5 MG"),
        (6, "RXNORM", "SCDC", "6", "NA 1 MG"),
        (7, "RXNORM", "BN", "7", '"Family" brand'),
        (10, "RXNORM", "SBD", "10", "timolol 5 MG Oral Tablet [Family]"),
        (11, "RXNORM", "SCD", "11", "timolol 5 MG Oral Tablet"),
        (12, "RXNORM", "SCD", "12", "timolol 5 MG/ML Ophthalmic Solution"),
        (13, "RXNORM", "SCD", "13", "NA 1 MG / timolol 5 MG Oral Tablet"),
    ]
    links = [(5, "has_ingredient", 10600), (6, "has_ingredient", 9853), (10, "tradename_of", 11)]
    links += [(product, "consists_of", 5) for product in (11, 12, 13)] + [(13, "consists_of", 6)]
    links += [(10, "has_ingredient", 7), (7, "tradename_of", 9853), (5, "constitutes", 13)]
    release = {
        "vocabulary/rrf/RXNCONSO.RRF": "".join(
            f"{rxcui}|ENG||||||1||||{sab}|{tty}|{code}|{name}||N|4096|\n"
            for rxcui, sab, tty, code, name in names
        ),
        "vocabulary/rrf/RXNREL.RRF": "".join(
            f"{target}||CUI|RO|{subject}||CUI|{relation}|1||RXNORM|||||4096|\n"
            for subject, relation, target in links
        ),
        "vocabulary/rrf/RXNSAT.RRF": "".join(
            f"{rxcui}|||1|AUI|{rxcui}|||NDC|RXNORM|000000000{ndc}|N|4096|\n"
            for rxcui, ndc in [(10, 21), (12, 22), (13, 23)]
        ),
    }
    warehouse = build(write_study(tmp_path, CLAIMS | release))
    assert rows(warehouse, EXPOSURES) == EXPECTED
    assert rows(warehouse, CLASSES) == [("C07AA06", True), ("S01ED01", False)]


def test_two_vocabularies_do_not_split_a_drug(tmp_path):
    crosswalk = "ndc,ingredient_id,ingredient_name\n21,T1,Timolol\n"
    files = CLAIMS | ATHENA | {"vocabulary/ndc_ingredient.csv": crosswalk}
    exposures = "select day(fill_date), ingredient_id from omop.drug_exposure"
    found = rows(build(write_study(tmp_path, files)), exposures)
    assert found == [(1, "T1"), (2, "T1"), (3, "2"), (3, "T1")]


BIG = 2**63 - 1
CDM = {
    "PERSON": f"person_id,gender_concept_id,year_of_birth\n{BIG},8532,1950\n{BIG - 1},8507,1950\n",
    "Death": f"person_id,death_date\n{BIG},2013-06-30\n",
    "observation_period": (
        "person_id,observation_period_start_date,observation_period_end_date\n"
        f"{BIG},2012-01-01,2014-12-31\n{BIG},2016-01-01,2016-12-31\n5,2012-01-01,2014-12-31\n"
    ),
    "visit_occurrence": (
        "visit_occurrence_id,person_id,visit_concept_id,visit_start_date,visit_end_date\n"
        f"1,{BIG},9201,2012-01-01,2012-01-05\n2,{BIG},9202,2012-01-02,2012-01-02\n"
    ),
    "condition_occurrence": (
        "person_id,condition_concept_id,condition_start_date,condition_source_value,"
        "condition_source_concept_id,visit_occurrence_id\n"
        f"{BIG},42,2012-01-01,local text,44,1\n{BIG},0,2012-01-02,  428.0  ,0,2\n"
        f"{BIG},42,2012-01-03,84114007,42,\n{BIG},42,2012-01-04,G580.,45,\n"
    ),
    "drug_exposure": (
        "drug_exposure_id,person_id,drug_concept_id,drug_exposure_start_date,"
        "drug_exposure_end_date,days_supply,drug_source_value,route_concept_id\n"
        f"1,{BIG},11,2012-01-01,2012-01-10,,,\n1,{BIG},0,2012-01-02,2012-01-02,0, 00000000021 ,\n"
        f"1,{BIG},1,2012-01-03,,30,,4184451\n2,{BIG},14,2012-01-04,,30,,\n"
        f"3,{BIG},16,2012-01-05,,30,,\n"
    ),
}


@pytest.fixture(scope="module")
def cdm(tmp_path_factory):
    files = {f"claims/{name}.csv": text for name, text in CDM.items()}
    return build(write_study(tmp_path_factory.mktemp("cdm"), files | ATHENA, format="omop"))


def test_omop_ids_keep_all_their_bits_and_observation_ends_at_death(cdm):
    assert rows(cdm, "select person_id, sex from omop.person") == [(BIG - 1, "M"), (BIG, "F")]
    assert rows(cdm, "from omop.observation_period") == [(BIG, "2012-01-01", "2013-06-30")]
    assert quality(cdm, "omop_observation_period", "dropped") == {
        "unknown person": 1,
        "starts after death": 1,
    }
    assert list(quality(cdm, "people", "unobserved").values()) == [1]


def test_omop_conditions_carry_their_icd_code_where_they_have_one(cdm):
    assert rows(
        cdm,
        "select day(condition_date), icd_version, concept_id, group_id, is_inpatient "
        "from omop.condition_occurrence join omop.condition_code using (condition_code_id)",
    ) == [
        (1, 10, 42, "ccs:108", True),
        (2, 9, 42, "ccs:108", False),
        (3, None, 42, "ccs:108", False),
        (4, None, 42, "ccs:108", False),
    ]


def test_omop_drugs_map_by_concept_else_ndc_else_name(cdm):
    assert rows(cdm, EXPOSURES.replace("is_systemic", "days_supply, is_systemic")) == [
        (1, "timolol", 10, True),
        (2, "timolol", 1, True),
        (3, "timolol", 30, False),
        (4, "timolol", 30, True),
        (4, "unlinked", 30, True),
        (5, "calcium acetate", 30, True),
    ]


def test_a_duckdb_database_gives_what_its_files_give(cdm, tmp_path):
    write_files(tmp_path, ATHENA)
    with duckdb.connect(tmp_path / "site.duckdb") as database:
        database.execute("create schema cdm")
        for name in CDM:
            database.execute(f"create table cdm.{name} as from '{cdm.root}/claims/{name}.csv'")
    folder = write_study(tmp_path, {}, format="omop", path="site.duckdb")
    assert omop_tables(build(folder)) == omop_tables(cdm)

    with duckdb.connect(tmp_path / "site.duckdb") as database:
        database.execute("create table main.person as from cdm.person")
    with pytest.raises(ReindicateError, match="two databases"):
        load(folder)
