"""The manual's commands and code, run as they are written but on few people."""

import json
import re
import shlex
from pathlib import Path

import duckdb
import pytest

from reindicate.simulation.settings import Settings
from reindicate.simulation.study_folder import simulate
from reindicate.study import load_study
from reindicate_flows.cli import app, main

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# `serve` never ends and `validate` takes hours. Tests of their own run them.
ONLY_PARSED = {"serve", "validate"}


def blocks(page):
    """Each fenced block's language and text."""
    return re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


def commands(block):
    """The arguments of each `reindicate` command, without comments or redirection."""
    lines = re.findall(r"^(?:\S*/)?reindicate (.*)", block.replace("\\\n", " "), re.M)
    return [shlex.split(line.partition(" > ")[0], comments=True) for line in lines]


def commands_in(page):
    return [each for kind, block in blocks(page) if kind == "sh" for each in commands(block)]


def run_small(command, n_people):
    size = ["--people", str(n_people), "--drugs", "8"] * (command[0] in ("demo", "simulate"))
    assert main([*command, *size]) == 0, command


@pytest.mark.parametrize("page", [p for p in PAGES if commands_in(p)], ids=lambda page: page.name)
def test_every_command_in_the_manual_is_one_that_exists(page):
    for command in commands_in(page):
        assert app.parse_args(command)[0].__name__ in command


def test_the_tutorial_leads_to_its_tables_and_figures(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    page, study_file = ROOT / "docs/tutorial.md", Path("heart/study.yml")
    for kind, block in blocks(page):
        if kind == "sh":
            for command in commands(block):
                run_small(command, 4000)
        elif kind == "yaml":
            sections = "|".join(re.findall(r"^(\w+):", block, re.M))
            kept = re.sub(rf"^({sections}):.*\n( .*\n)*", "", study_file.read_text(), flags=re.M)
            study_file.write_text(kept + block)
        else:
            with duckdb.connect("heart/results.duckdb", read_only=True) as results:
                ranking = results.sql(block).pl()

    paths = re.findall(r"`((?:heart|delivery)/\S+)`", page.read_text(encoding="utf-8"))
    assert len(paths) > 8
    for path in paths:
        for file in list(Path(path).glob("*")) or [Path(path)]:
            assert len(file.read_bytes().splitlines()) > 2, file
    planted = duckdb.sql("select drug_name from 'delivery/truth.csv' where hazard_ratio < 1").pl()
    assert ranking["drug_name"][0] in planted["drug_name"]
    output = capsys.readouterr().out
    assert not re.search("Warning: (disease|outcome|covariate|exclusion)", output)
    assert "any bias that negative controls show" in output


def test_the_readmes_commands_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # The demo's own test reads its abstracts and notes.
    monkeypatch.setattr("reindicate_flows.demo.TEXT_MODULES", ["not_installed"])
    runnable = [each for each in commands_in(ROOT / "README.md") if each[0] not in ONLY_PARSED]
    assert {"init", "screen"} <= {command[0] for command in runnable}
    for command in runnable:
        run_small(command, 900)
        if command[0] == "init":
            deliver_claims(Path(command[1]) / "study.yml")
    assert list(tmp_path.glob("*/report.html"))


def deliver_claims(study_file):
    """What a reader does between `init` and `screen`."""
    delivery = simulate("delivery", Settings(people=900, drugs=6, format="marketscan")).root
    study = load_study(study_file).model_dump(mode="json", exclude_none=True)
    study["source"] |= {
        "path": str(delivery.resolve() / "claims"),
        "vocabulary": str(delivery.resolve() / "vocabulary"),
    }
    study["candidates"]["min_users"] = 100
    study_file.write_text(json.dumps(study))


def test_the_estimators_example_finds_the_effect_that_it_plants(capsys):
    [example] = [block for kind, block in blocks(ROOT / "docs/estimators.md") if kind == "python"]
    names = {}
    exec(example, names)
    effect = names["effect"]
    assert effect.difference.ci_upper < 0 and effect.difference.value < effect.crude_difference
    assert effect.hazard_ratio.ci_lower < 0.61 < effect.hazard_ratio.ci_upper
    assert "frailty" in capsys.readouterr().out
