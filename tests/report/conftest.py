import shutil
from contextlib import ExitStack

import duckdb
import polars as pl
import pytest

from benchmarks.chromium import PROGRAM, chromium
from reindicate.evidence.literature import write_simulated_literature
from reindicate.report import write_report
from reindicate.simulation.notes import write_simulated_notes
from reindicate.simulation.settings import Settings
from reindicate.simulation.study_folder import simulate
from reindicate.study import StudyFolder, load_study, parse_study
from reindicate_flows.literature import literature
from reindicate_flows.offlabel import offlabel
from reindicate_flows.preclinical import preclinical
from reindicate_flows.screen import screen


def other_evidence(directory, world):
    """Abstracts, notes, indications and targets of the simulated drugs."""
    disease = "coronary artery disease"
    drugs = world.formulary.ingredients.rename(lambda name: name.replace("ingredient", "drug"))
    names = drugs["drug_name"].to_list()
    own_uses = drugs.select(drug="drug_name", disease="indication")
    uses = pl.concat([own_uses, pl.DataFrame({"drug": names[::3], "disease": disease})])
    uses.write_csv(directory / "indications.csv")
    targets = [f"T{n % 3}|U{n % 2}" for n in range(len(names))]
    pl.DataFrame({"drug": names, "targets": targets}).write_csv(directory / "targets.csv")
    conditions = drugs.select(name="indication").unique(maintain_order=True)
    abstracts = write_simulated_literature(
        directory / "texts", drugs, conditions, disease, names[:1]
    )
    return {
        "knowledge": {"indications": ["indications.csv"], "drugs": ["targets.csv"]},
        "literature": abstracts,
        "offlabel": write_simulated_notes(directory / "notes", names, disease, n_people=1500),
    }


@pytest.fixture(scope="package")
def published(tmp_path_factory):
    """Real runs of every kind, with two outcomes, two models, classes and combinations."""
    settings = Settings(
        people=4000, drugs=8, outcomes=2, negative_controls=6, rare_codes=20, effects=True,
        format="omop",
    )  # fmt: skip
    folder = simulate(tmp_path_factory.mktemp("report"), settings, extend=other_evidence)
    values = load_study(folder.study_file).model_dump(mode="json", exclude_defaults=True)
    values["candidates"] = {
        "levels": ["ingredient", "class", "combination"],
        "min_users": 100,
        "max_combinations": 1,
    }
    values["analysis"] = {
        "propensity": ["lstm", "logistic"],
        "max_training_people": 300,
        "fdr": 0.2,
    }
    study = parse_study(values)
    for flow in (screen, literature, offlabel, preclinical):
        flow(folder, study)
    return folder


@pytest.fixture
def edited(published, tmp_path):
    """Report on a copy of the results, alone in its folder and changed by SQL."""

    def edit(*statements):
        folder = StudyFolder.of(tmp_path)
        shutil.copyfile(published.results, folder.results)
        with duckdb.connect(folder.results) as connection:
            for statement in statements:
                statement(connection) if callable(statement) else connection.execute(statement)
        write_report(folder)
        return folder

    return edit


@pytest.fixture(scope="package")
def browser():
    if PROGRAM is None:
        pytest.skip("chromium is not on PATH")
    with chromium() as launched:
        yield launched


@pytest.fixture
def visit(browser):
    """Open a report. The test fails if the page logs anything or asks for anything else."""
    complaints = []
    with ExitStack() as contexts:

        def open_report(folder, **device):
            address = folder.report.as_uri()
            device = {"viewport": {"width": 1280, "height": 900}, **device}
            page = contexts.enter_context(browser.new_context(**device)).new_page()
            page.on("console", lambda message: complaints.append(message.text))
            page.on("pageerror", complaints.append)
            page.on("dialog", complaints.append)
            page.on("request", lambda asked: asked.url == address or complaints.append(asked.url))
            page.goto(address)
            return page

        yield open_report
    assert complaints == []
