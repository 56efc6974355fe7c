import io
from contextlib import redirect_stdout

import pytest

from reindicate.protocols.trials.loading import load_cohorts
from reindicate.study import StudyFolder, load_study
from reindicate.warehouse import connect
from reindicate_flows.cli import main
from tests.study.dementia_claims import STUDY, draw_people, write_claims


@pytest.fixture(scope="package")
def people():
    return draw_people(5000)


@pytest.fixture(scope="package")
def screened(tmp_path_factory, people):
    """The dementia study's folder, and what its screen printed."""
    folder = StudyFolder.of(tmp_path_factory.mktemp("dementia"))
    write_claims(folder.root, people)
    folder.study_file.write_text(STUDY)
    with redirect_stdout(io.StringIO()) as output:
        assert main(["screen", str(folder.study_file)]) == 0
    return folder, output.getvalue()


@pytest.fixture(scope="package")
def study(screened):
    return load_study(screened[0].study_file)


@pytest.fixture(scope="package")
def cohorts(screened):
    with connect(screened[0]) as connection:
        return load_cohorts(connection)
