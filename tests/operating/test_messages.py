"""What a message or a published setting may give away."""

import subprocess
import sys

import pytest

from reindicate.atomic import make_folder, replacing
from reindicate.errors import ReindicateError
from reindicate.study import parse_study
from reindicate_flows.cli import main
from tests.sources.deliveries import EXTRACT, STATIN, load, write_study

CRASH = """
import sys
from reindicate_flows import cli, screen
screen.screen = lambda *_: int(sys.argv[2])
sys.exit(cli.main(["screen", sys.argv[1]]))
"""


@pytest.mark.parametrize(
    ("cells", "shape"),
    [("Roe 078-05-1120,30", "xxx 999-99-9999"), ("20120304,12 Élm St", "99 xxx xx")],
)
def test_a_cell_under_the_wrong_header_is_shown_by_its_shape(tmp_path, cells, shape):
    fills = f"ENROLID,NDCNUM,SVCDATE,DAYSUPP\n1,{STATIN},{cells}\n"
    with pytest.raises(ReindicateError, match=f"holds text shaped like '{shape}', which"):
        load(write_study(tmp_path, EXTRACT | {"claims/drug/drug12.csv": fills}))


def test_a_crash_shows_its_type_and_logs_its_text_privately(tmp_path):
    (tmp_path / "study.yml").write_text("name: crash")
    crashed = subprocess.run(
        [sys.executable, "-c", CRASH, tmp_path, "Jane Roe"], capture_output=True, text=True
    )
    assert crashed.returncode == 1
    assert "unexpected ValueError" in crashed.stderr
    assert "Roe" not in crashed.stderr
    assert "Jane Roe" in (tmp_path / ".reindicate/logs/error.log").read_text()


def test_a_password_cannot_enter_the_published_study():
    fetch = {"url": "https://owner:hunter2@localhost/eutils"}
    with pytest.raises(ReindicateError, match="remove the user and password") as raised:
        parse_study({"name": "test", "literature": {"fetch": fetch}})
    assert "hunter2" not in str(raised.value)


URL = f"postgresql://owner:hunter2@{'x' * 70}/y@localhost/results"


@pytest.mark.parametrize(
    "settings",
    [
        f"publish: {{postgres: '{URL}'}}",
        f"publish: {{postgres: {{schema_name: a, url_variable: '{URL}'}}}}",
        "publish: {postgres: {schema_name: a, url_variable: 'host=localhost password=hunter2'}}",
        f"publish: {{postgres: {{schema_name: a, '{URL}'}}}}",
        f"publish: {{postgres: {{url: '{URL}', url: '{URL}'}}}}",
        f"execution: {{dask: '{URL}'}}",
        f"knowledge: {{indications: '{URL}', disease_names: gout}}",
    ],
)
def test_a_url_in_the_wrong_place_is_not_echoed_with_its_password(tmp_path, capsys, settings):
    (tmp_path / "study.yml").write_text(f"name: test\n{settings}")
    assert main(["preclinical", str(tmp_path)]) == 1
    assert "hunter2" not in "".join(capsys.readouterr())


@pytest.mark.parametrize("arguments", [["--postgres", URL], ["study.yml", URL], ["--format", URL]])
def test_nor_is_one_on_the_command_line(capsys, arguments):
    assert main(["export", *arguments]) != 0
    message = capsys.readouterr().err
    assert "owner:***@localhost" in message
    assert "hunter2" not in message


@pytest.mark.parametrize(("out", "cause"), [("study.yml", "is no report"), ("", "is a folder")])
def test_a_report_replaces_neither_the_study_nor_a_folder(tmp_path, capsys, out, cause):
    (tmp_path / "study.yml").write_text("name: mine")
    assert main(["report", str(tmp_path), "--out", str(tmp_path / out)]) == 1
    assert cause in capsys.readouterr().err
    assert (tmp_path / "study.yml").read_text() == "name: mine"


def test_an_output_of_the_wrong_kind_is_named(tmp_path):
    with pytest.raises(ReindicateError, match="is a folder; name a file"), replacing(tmp_path):
        pass
    (tmp_path / "a").touch()
    with pytest.raises(ReindicateError, match="is a file, or lies under one"):
        make_folder(tmp_path / "a" / "b")
