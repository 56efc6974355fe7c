"""The five public samples go through `screen`, with every person and row accounted for."""

import json

import duckdb
import pytest

from reindicate.study import StudyFolder
from reindicate_flows.cli import main
from tests.sources.deliveries import rows

HYPERTENSION = {"name": "hypertension", "icd9": ["401"], "icd10": ["I10"]}
HEART_FAILURE = {"name": "heart failure", "icd9": ["428"], "icd10": ["I50"]}
CLAIMS_STUDY = {"disease": HYPERTENSION, "outcomes": [HEART_FAILURE]}
GI_BLEED = {
    "disease": {"name": "osteoarthritis", "concepts": [80180]},
    "outcomes": [{"name": "bleed", "concepts": [192671]}],
    "candidates": {"only": ["celecoxib"]},
    "comparator": {"strategies": ["named"], "drugs": ["diclofenac"]},
}
SINUSITIS = {"disease": "everyone", "outcomes": [{"name": "sinusitis", "concepts": [40481087]}]}

# The rows of each file, as the samples' own notes count them.
SAMPLES = {
    "deepipw_synthetic": ("marketscan", CLAIMS_STUDY, 100, [100, 100, 159, 4783, 8791]),
    "omop_gibleed": ("omop", GI_BLEED, 2694, [2694, 5343, 1037, 1477, 37409, 44053, 65332, 67707]),
    "omop_synthea27nj": ("omop", SINUSITIS, 28, [28, 28, 3, 470, 883, 1649, 1791, 8099, 10040]),
    "tuva_2023": ("tuva", CLAIMS_STUDY, 100, [219, 6075, 612]),
    "desynpuf_500": ("synpuf", CLAIMS_STUDY, 500, [500 + 492 + 485, 264, 21187 + 3454, 22474]),
}


@pytest.mark.parametrize("sample", SAMPLES)
def test_a_public_sample_is_screened(shared_data, tmp_path, sample):
    layout, design, n_people, n_rows = SAMPLES[sample]
    source = {"format": layout, "path": str(shared_data / "claims" / sample)}
    if layout != "omop":
        source["vocabulary"] = str(shared_data / "vocabulary")
    study = {
        "name": sample,
        "source": source,
        "candidates": {"min_users": 3},
        "analysis": {"propensity": ["logistic"]},
        "design": {"baseline_days": 365 if sample == "omop_gibleed" else 30},
    }
    folder = StudyFolder.of(tmp_path)
    folder.study_file.write_text(json.dumps(study | design))
    assert main(["screen", str(folder.study_file)]) == 0

    accounts = rows(
        folder,
        "select sum(n_rows) filter (measure = 'read'), "
        "sum(n_rows) filter (measure in ('kept', 'dropped')) from quality.data_quality "
        "where source_table not in ('drugs', 'diagnoses') "
        "and measure in ('read', 'kept', 'dropped') group by source_table",
    )
    assert accounts == [(count, count) for count in sorted([n_people, *n_rows])]
    assert rows(folder, "select count(*) from omop.person") == [(n_people,)]
    with duckdb.connect(folder.results, read_only=True) as results:
        arms = results.sql("select n_users, n_comparators from latest_effect_estimates").fetchall()
    assert arms == [(1800, 830)] if sample == "omop_gibleed" else arms
    if sample == "deepipw_synthetic":
        assert rows(folder, "select max(year(end_date)) from omop.observation_period") == [(2616,)]
