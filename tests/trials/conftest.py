import pytest

from reindicate.propensity import fit_models
from reindicate.protocols.trials.loading import load_cohorts
from reindicate.study import StudyFolder, load_study
from reindicate.warehouse import connect, refresh_cohorts
from tests.trials.plain_claims import write_claims


def build_cohorts(root):
    folder = StudyFolder.of(root)
    refresh_cohorts(folder)
    with connect(folder) as connection:
        return load_cohorts(connection)


@pytest.fixture(scope="session")
def root(tmp_path_factory):
    """drug00 halves the hazard, drug01 raises it, and fourteen others do nothing."""
    root = tmp_path_factory.mktemp("plain")
    write_claims(root, n_people=9000, n_drugs=16, seed=11, hazard_ratios=(0.5, 1.7))
    classes = [f"{100 + drug},X0{drug % 4}AA{drug:02}" for drug in range(16)]
    (root / "vocabulary/ingredient_atc.csv").write_text(
        "\n".join(["ingredient_id,atc_code", *classes])
    )
    return root


@pytest.fixture(scope="session")
def study(root):
    return load_study(root / "study.yml")


@pytest.fixture(scope="session")
def cohorts(root):
    return build_cohorts(root)


@pytest.fixture(scope="session")
def scores(cohorts, study):
    return fit_models(cohorts, study)
