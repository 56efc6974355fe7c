import duckdb
import polars as pl

from reindicate.evidence.offlabel.claim_events import claim_events
from reindicate.evidence.offlabel.findings import read_severity
from reindicate.evidence.offlabel.grid import build_grid
from reindicate.evidence.offlabel.known_uses import read_known_uses
from reindicate.study import Study, StudyFolder
from reindicate.study.offlabel import OffLabel

USES = """drug,indication,icd9,icd10
aspirin,ischemic heart disease,410-414.99,I20-I25
aspirin,angina,413,i20
aspirin,angina pectoris,413.9,I20.9
aspirin,HIV,42,
aspirin,gout,274,
"""
OMOP = """
    create schema omop;
    create schema raw;
    create table raw.concept (concept_id bigint, concept_code varchar, vocabulary_id varchar);
    create table omop.concept_ancestor (ancestor_concept_id bigint, descendant_concept_id bigint);
    create table omop.ingredient as
        select '1' ingredient_id, 'Aspirin' ingredient_name, '1191' rxcui;
    create table omop.drug_exposure as
        select 1 person_id, '1' ingredient_id, date '2020-01-01' fill_date;
    create table omop.condition_code as
        select *, null::bigint as concept_id from (values
            (1, 9, '41401'), (2, 9, '4139'), (3, 10, 'I209'),
            (4, 9, '042'), (5, 9, '4280'), (6, 9, '4150')
        ) as codes (condition_code_id, icd_version, code);
    create table omop.condition_occurrence as
        select 1 person_id, date '2020-01-01' condition_date, condition_code_id
        from omop.condition_code;
"""


def test_icd_codes_roll_up_to_the_narrowest_indication(tmp_path):
    (tmp_path / "uses.csv").write_text(USES)
    settings = OffLabel(known_uses=["uses.csv"])
    known = read_known_uses(StudyFolder.of(tmp_path), Study(name="tiny"), settings)
    connection = duckdb.connect()
    connection.execute(OMOP)
    events = claim_events(connection, known)
    vocabulary = build_grid(events, known, read_severity(None))
    named = vocabulary.codes.filter(~pl.col("is_drug")).join(
        vocabulary.indications, left_on="item_id", right_on="indication"
    )
    assert sorted(named["code", "indication_name"].rows()) == [
        (1, "ischemic heart disease"),
        (2, "angina"),
        (3, "angina"),
        (4, "HIV"),
    ]
    assert vocabulary.knowledge.is_subtype.sum() == 1
