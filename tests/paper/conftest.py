import json

import pytest

from reindicate.protocols.trials.loading import load_cohorts
from reindicate.simulation.settings import Settings
from reindicate.simulation.study_folder import simulate
from reindicate.study import load_study
from reindicate.warehouse import connect
from reindicate_flows.cli import main


@pytest.fixture(scope="package")
def reproduction(tmp_path_factory):
    """A folder of simulated claims, screened under liu2021."""
    settings = Settings(people=3000, drugs=12, effects=True, negative_controls=0, rare_codes=20)
    folder = simulate(tmp_path_factory.mktemp("liu2021"), settings)
    study = load_study(folder.study_file).model_dump(mode="json", exclude_none=True)
    study["design"] |= {"protocol": "liu2021", "redraws": 8}
    study["candidates"]["min_users"] = 100
    study["analysis"] |= {"propensity": ["logistic"], "fdr": 0.15}
    folder.study_file.write_text(json.dumps(study))
    assert main(["screen", str(folder.study_file)]) == 0
    return folder


@pytest.fixture(scope="package")
def study(reproduction):
    return load_study(reproduction.study_file)


@pytest.fixture(scope="package")
def cohorts(reproduction, study):
    with connect(reproduction, read_only=True) as connection:
        return load_cohorts(connection, changed(study, analysis={"propensity": ["lstm_per_drug"]}))


def changed(study, **sections):
    return study.model_copy(
        update={
            name: getattr(study, name).model_copy(update=values)
            for name, values in sections.items()
        }
    )
