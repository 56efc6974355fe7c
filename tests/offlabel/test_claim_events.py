"""`reindicate offlabel` on made-up OMOP claims."""

import random
from datetime import date, timedelta

import polars as pl
import pytest

from reindicate.evidence.offlabel.claim_events import read_claim_events, store_disease_codes
from reindicate.evidence.offlabel.findings import read_severity
from reindicate.evidence.offlabel.grid import build_grid
from reindicate.evidence.offlabel.known_uses import read_known_uses
from reindicate.study import Study, StudyFolder
from reindicate.study.offlabel import OffLabel
from reindicate.warehouse import connect
from tests.offlabel.test_command import read, run

ICD_USES = """rxcui,indication,icd9,icd10
9101,ischemic heart disease,410-414.99,I20-I25
9101,angina,413,i20
9101,angina pectoris,413.9,I20.9
9101,HIV,42,
9101,heart failure,428.x,
9101,bypass surgery,36.1,
"""
ICD_DIAGNOSES = {
    date(2011, 6, 1): ("414.01", "ischemic heart disease"),
    date(2011, 6, 2): ("413.9", "angina"),
    date(2011, 6, 3): ("I20.9", "angina"),
    date(2011, 6, 4): ("042", "HIV"),
    date(2011, 6, 5): ("428.0", "heart failure"),
    date(2011, 6, 6): ("415.0", None),
    date(2011, 6, 7): ("036.1", None),
}


@pytest.fixture(scope="module")
def claims(tmp_path_factory):
    """Drug n is for conditions n and n + 1. Drug 0 is also given for condition 10."""
    root = tmp_path_factory.mktemp("claims")
    generator = random.Random(0)
    uses = [(drug, (drug + step) % 30) for drug in range(30) for step in (0, 1)]
    visits = [
        (person, date(2012, 1, 1) + timedelta(generator.randrange(900)), *use)
        for person in range(1, 1500)
        for use in generator.sample([*uses, (0, 10)], 2)
    ]
    tables = {
        "person": [
            {"person_id": p, "year_of_birth": 1950, "gender_concept_id": 8507}
            for p in range(1, 1500)
        ],
        "observation_period": [
            {
                "person_id": p,
                "observation_period_start_date": "2011-01-01",
                "observation_period_end_date": "2015-01-01",
            }
            for p in range(1, 1500)
        ],
        "condition_occurrence": [
            {"person_id": p, "condition_start_date": day, "condition_concept_id": 200 + code}
            for p, day, _, code in visits
        ]
        + [
            {"person_id": 1, "condition_start_date": day, "condition_source_value": code}
            for day, (code, _) in ICD_DIAGNOSES.items()
        ],
        "drug_exposure": [
            {
                "person_id": p,
                "drug_exposure_start_date": day + timedelta(1),
                "drug_concept_id": 100 + drug,
                "days_supply": 30,
            }
            for p, day, drug, _ in visits
        ],
        "concept": [
            {
                "concept_id": first + n,
                "concept_name": f"{domain} {chr(97 + n % 26)}{chr(97 + n // 26)}",
                "domain_id": domain,
                "vocabulary_id": grid,
                "concept_class_id": kind,
                "standard_concept": "S",
                "concept_code": str(9000 + first + n),
            }
            for first, domain, grid, kind in (
                (100, "Drug", "RxNorm", "Ingredient"),
                (200, "Condition", "SNOMED", "Clinical Finding"),
            )
            for n in range(30)
        ],
    }
    (root / "claims").mkdir()
    for name, rows in tables.items():
        pl.DataFrame(rows, infer_schema_length=None).write_csv(root / f"claims/{name}.csv")
    pl.DataFrame(
        [{"rxcui": 9100 + d, "indication": f"illness {c}", "snomed_id": 9200 + c} for d, c in uses]
    ).write_csv(root / "uses.csv")
    code, printed = run(
        root,
        source={"format": "omop", "path": "claims"},
        knowledge={"indications": ["uses.csv"]},
        offlabel={"ablation": False},
    )
    assert code == 0, printed
    return root, sum(visit[2:] == (0, 10) for visit in visits)


def test_claims_serve_in_place_of_notes(claims):
    root, n_off_label = claims
    found = read(root, "from latest_offlabel_uses")
    assert found["evidence_source", "drug_id", "indication_name", "n_patients"].rows() == [
        ("claims", "100", "illness 10", 5 * round(n_off_label / 5))
    ]


def test_icd_codes_roll_up_to_the_narrowest_indication(claims):
    folder = StudyFolder.of(claims[0])
    (folder.root / "icd_uses.csv").write_text(ICD_USES)
    known = read_known_uses(folder, Study(name="icd"), OffLabel(known_uses=["icd_uses.csv"]))
    with connect(folder) as connection:
        store_disease_codes(connection, known.uses)
        events = read_claim_events(connection, known.uses)
        dated = connection.sql(events.query).pl()
    grid = build_grid(events, known, read_severity(None))
    named = dated.join(grid.codes.filter(is_drug=False), on="code").join(
        grid.indications, left_on="item_id", right_on="indication"
    )
    assert sorted(named["event_date", "indication_name"].rows()) == [
        (day, indication) for day, (_, indication) in ICD_DIAGNOSES.items() if indication
    ]
    assert grid.knowledge.is_subtype.sum() == 1
