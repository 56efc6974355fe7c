"""People without the disease are counted and can be queried, but their records are not stored."""

import json

import pytest

from reindicate.ingest import batches
from reindicate.study import StudyFolder
from reindicate.warehouse import refresh_cohorts
from tests.sources.deliveries import EXTRACT, PRIL, STATIN, quality, rows, write_files

# Person 1 has coronary disease and hypertension. Person 2 has diabetes, hypertension and asthma.
CLAIMS = EXTRACT | {
    "claims/outpatient/outpat13.csv": (
        "ENROLID,DX1,DX2,DX3,SVCDATE\n2,25000,4019,49390,02/01/2013\n2,25000,,,02/01/2013\n"
    ),
    "claims/drug/drug13.csv": (
        "ENROLID,NDCNUM,SVCDATE,DAYSUPP\n"
        + f"1,{PRIL},06/01/2013,30\n" * 2
        + f"2,{STATIN},06/01/2013,30\n" * 3
        + f"2,{PRIL},07/01/2013,30\n2,{PRIL},07/02/2013,-30\n2,{PRIL},,30\n"
    ),
}
STORED = "select distinct person_id from cohorts.cohort_events"
STARTS = "select person_id, drug_id from cohorts.index_dates"


def refreshed(root, disease):
    study = {
        "name": "test",
        "source": {"format": "marketscan"},
        "disease": {"name": "disease", "icd9": [disease]},
        "outcomes": [{"name": "pressure", "icd9": ["401"]}, {"name": "asthma", "icd9": ["493"]}],
        "candidates": {"min_users": 1},
    }
    write_files(root, {"study.yml": json.dumps(study)})
    refresh_cohorts(folder := StudyFolder.of(root))
    return folder


def test_only_people_with_the_disease_are_stored_and_another_disease_reads_no_file(
    tmp_path, monkeypatch
):
    write_files(tmp_path, CLAIMS)
    folder = refreshed(tmp_path, "414")
    assert rows(folder, STORED) == [(1,)]
    assert rows(folder, STARTS) == [(1, "2")]
    assert rows(folder, "select name, n_people, problem from cohorts.code_set_matches") == [
        ("asthma", 1, "matches nobody who has a record of the disease"),
        ("disease", 1, None),
        (
            "pressure",
            2,
            "most people had it before their index date, and are left out; "
            "to count their next event, set `prior: allow`",
        ),
    ]
    assert quality(folder, "marketscan_pharmacy", "kept") == {None: 7}
    assert quality(folder, "marketscan_pharmacy", "dropped") == {
        "no valid date": 1,
        "reversal": 1,
        "reversed fill": 1,
    }
    [(scope, n_merged)] = quality(folder, "drugs", "merged").items()
    assert n_merged == 1
    assert "with a record of the disease" in scope
    others = "select domain, count(*) from omop.events where person_id = 2 group by all"
    assert rows(folder, others) == [("diagnosis", 3), ("drug", 2)]

    monkeypatch.setattr(batches, "read_parts", lambda *_: pytest.fail("read again"))
    folder = refreshed(tmp_path, "250")
    assert rows(folder, STORED) == [(2,)]
    assert rows(folder, STARTS) == [(2, "1")]
