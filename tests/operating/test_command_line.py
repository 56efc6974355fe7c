"""The forms that options take, and what a mistake in them gives."""

import os
import signal
import subprocess
import sys
import threading
from dataclasses import asdict
from pathlib import Path

import duckdb
import pytest

from reindicate.simulation.settings import Settings
from reindicate.study import StudyFolder
from reindicate_flows.cli import app, main
from reindicate_flows.launch import redacting_errors


def parsed(command):
    bound = app.parse_args(command.split())[1]
    bound.apply_defaults()
    return bound.arguments


@pytest.mark.parametrize(
    ("command", "name", "value"),
    [
        ("validate --scenarios null effects --seed 3", "scenarios", ("null", "effects")),
        ("validate out --propensity logistic", "propensity", ("logistic",)),
        ("annotate a b --lexicon c --lexicon=d", "documents", [Path("a"), Path("b")]),
        ("annotate --lexicon c a --lexicon=d", "lexicon", [Path("c"), Path("d")]),
        ("serve --port=1 a b", "studies", (Path("a"), Path("b"))),
        ("serve", "studies", (Path("study.yml"),)),
        ("screen --dry-run cad", "study", Path("cad")),
        ("export --run all --run 7", "run", "7"),
        ("literature similar null --top=3", "drug", "null"),
    ],
)
def test_options_are_read_in_every_form(command, name, value):
    assert parsed(command)[name] == value


def test_every_setting_of_the_simulator_is_an_option():
    options = parsed("simulate out --people 7 --effects --file-type gz --people 9")["options"]
    assert asdict(options) == Settings(people=9, effects=True, file_type="gz").model_dump()


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("scren", 'Did you mean "screen"'),
        ("screen --fast", "--fast"),
        ("screen a b", "b"),
        ("simulate", "DIRECTORY"),
        ("simulate out --people many", "many"),
        ("validate --scenarios null other", "other"),
        ("validate --scenarios", "--scenarios"),
        ("export --format xlsx", "xlsx"),
    ],
)
def test_a_misused_command_gets_one_line_and_status_2(command, cause, capsys):
    assert main(command.split()) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert line.startswith("reindicate: ") and cause in line


def test_help_loads_no_large_library():
    script = "import sys, reindicate_flows.cli as cli; cli.main(['--help']); print(*sys.modules)"
    output = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert "screen" in output
    assert not {"numpy", "polars", "duckdb", "dbt", "prefect"} & set(output.split())


def test_ctrl_c_during_a_query_is_an_interruption_and_no_error(tmp_path):
    def long_query():
        # DuckDB sees a signal between tasks, and another thread would take this query as one.
        connection = duckdb.connect(config={"threads": 1})
        threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
        connection.execute("select max(hash(range)) from range(1e10::bigint)")

    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            redacting_errors(long_query, StudyFolder.of(tmp_path))
    finally:
        signal.signal(signal.SIGINT, usual)
