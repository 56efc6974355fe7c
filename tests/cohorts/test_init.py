import polars as pl
import pytest

from reindicate.study import Study, load_study
from reindicate.terminology.icd import icd_ranges
from reindicate_flows.cli import main


@pytest.fixture
def template(tmp_path):
    assert main(["init", str(tmp_path / "new")]) == 0
    return load_study(tmp_path / "new" / "study.yml")


def test_the_template_shows_the_defaults_and_enough_controls(template, tmp_path):
    defaults = Study(name="defaults")
    for section in ("eligibility", "candidates", "comparator", "design", "analysis", "publish"):
        assert getattr(template, section) == getattr(defaults, section)
    assert len(template.negative_controls) >= 30
    assert (tmp_path / "new" / "dbt_project.yml").is_file()


@pytest.mark.parametrize("name", ["screen", "cancer-survival", "head-to-head"])
def test_every_code_of_a_template_exists(name, tmp_path, shared_data):
    assert main(["init", str(tmp_path), "--template", name]) == 0
    study = load_study(tmp_path / "study.yml")
    code_sets = [study.disease, *study.outcomes, *study.negative_controls, *study.covariates]
    criteria = [
        c for each in code_sets + study.eligibility.exclude_conditions for c in each.criteria
    ]
    known = pl.read_csv(shared_data / "vocabulary" / "icd_ccs.csv.gz", infer_schema=False)
    for version in (9, 10):
        codes = known.filter(pl.col("icd_version") == str(version))["code"]
        for criterion in [each for each in criteria if not each.death]:
            typed_codes = getattr(criterion, f"icd{version}")
            assert typed_codes, criterion
            for typed in typed_codes:
                ranges = icd_ranges(typed, version)
                assert any(codes.str.starts_with(r.first).any() for r in ranges), typed


def test_init_never_overwrites_a_study(tmp_path, capsys):
    (tmp_path / "study.yml").write_text("name: mine")
    assert main(["init", str(tmp_path)]) == 1
    assert "exists already" in capsys.readouterr().err
    assert (tmp_path / "study.yml").read_text() == "name: mine"
