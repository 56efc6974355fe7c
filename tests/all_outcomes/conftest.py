import io
from contextlib import redirect_stdout
from types import SimpleNamespace

import polars as pl
import pytest

from reindicate.simulation.settings import Settings
from reindicate.simulation.study_folder import simulate
from reindicate.study import load_study
from reindicate_flows.screen import screen
from tests.report.conftest import browser, visit  # noqa: F401

HEART_FAILURE = "Congestive heart failure; nonhypertensive"


@pytest.fixture(scope="package")
def screened(tmp_path_factory):
    """Heart failure has two helpful and two harmful drugs. One of each is listed for it."""
    planted = {}

    def all_outcomes(directory, world):
        truth = pl.read_csv(directory / "truth.csv").filter(outcome="heart failure")
        planted["helpful"], planted["harmful"] = (
            truth.filter(hazard_ratio=ratio)["drug_name"].to_list() for ratio in (0.6, 1.5)
        )
        (directory / "uses.csv").write_text(
            "drug,disease,icd10\n"
            f"{planted['harmful'][0]},weak heart,I50\n"
            f"{planted['helpful'][0]},asthma,\n"
        )
        return {
            "outcomes": "all",
            "design": {"holdout": 0.2},
            "analysis": {"max_training_people": 1500},
            "knowledge": {"indications": ["uses.csv"]},
        }

    settings = Settings(
        people=26_000, drugs=10, negative_controls=8, rare_codes=10, effects=True, format="omop",
        file_type="parquet",
    )  # fmt: skip
    folder = simulate(tmp_path_factory.mktemp("all"), settings, extend=all_outcomes)
    study = load_study(folder.study_file)
    with redirect_stdout(io.StringIO()) as printed:
        screen(folder, study)
    return SimpleNamespace(folder=folder, study=study, printed=printed.getvalue(), **planted)
