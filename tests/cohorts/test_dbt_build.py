"""The cohort models through dbt itself, from files."""

import json

import pytest

from reindicate.errors import ReindicateError
from reindicate.study import StudyFolder
from reindicate.warehouse import connect, refresh_cohorts, run_dbt
from tests.cohorts.population import rows


def study_folder(root, **sections):
    (root / "study.yml").write_text(json.dumps({"name": "test"} | sections))
    return StudyFolder.of(root)


def test_absent_sections_give_empty_tables(tmp_path):
    folder = study_folder(tmp_path, candidates={"only": ["aspirin"]})
    run_dbt(folder, ["+trial_members", "+outcomes", "+covariates"])
    with connect(folder) as connection:
        assert rows(connection, "from cohorts.index_dates") == []


def test_celecoxib_against_diclofenac_in_the_gibleed_sample(tmp_path, shared_data):
    sections = {
        "source": {"format": "omop", "path": str(shared_data / "claims" / "omop_gibleed")},
        "disease": {"name": "osteoarthritis", "concepts": [80180]},
        "outcomes": [{"name": "bleed", "concepts": [192671]}],
        "comparator": {"strategies": ["named"], "drugs": ["diclofenac"]},
    }
    folder = study_folder(tmp_path, **sections, candidates={"only": ["celecoxib"]})
    refresh_cohorts(folder)
    with connect(folder) as connection:
        assert rows(
            connection,
            """select is_user, count(*), count(event_day) from cohorts.trial_members
            left join cohorts.outcomes using (index_id)
            where trial_id = 0 and is_prior is not true group by all order by all""",
        ) == [(False, 830, 124), (True, 1800, 355)]

    folder = study_folder(tmp_path, **sections, candidates={"only": ["celecoxibe"]})
    with pytest.raises(ReindicateError, match=r"(?i)^study.yml: .*closest is 'celecoxib'.*it$"):
        refresh_cohorts(folder)
