"""Screen a simulated study, and show what it found beside the truth."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any

import polars as pl

from reindicate.evidence.literature import write_simulated_literature
from reindicate.report.terminal.ranking import show_ranking
from reindicate.simulation.conditions import CHRONIC, DISEASE
from reindicate.simulation.knowledge_tables import write_simulated_knowledge
from reindicate.simulation.notes import write_simulated_notes
from reindicate.simulation.settings import Settings
from reindicate.simulation.study_folder import read_record, simulate
from reindicate.simulation.world import World
from reindicate.study import Study, StudyFolder, load_study
from reindicate.validation.truth import TRIAL_KEY, Truth, latest_audit, require_known_truth
from reindicate.warehouse import connect, refresh_cohorts, write_dbt_project
from reindicate.warehouse.results.run import study_lock
from reindicate_flows import steps
from reindicate_flows.launch import Flow, run_flow
from reindicate_flows.literature import literature
from reindicate_flows.offlabel import offlabel
from reindicate_flows.preclinical import preclinical
from reindicate_flows.screen import screen
from reindicate_flows.steps import Display, displaying, progress, step, tell

TEXT_MODULES = ("ahocorasick_rs", "tomotopy", "openTSNE")


def demo(directory: Path, settings: Settings) -> None:
    tell(
        f"This demo is simulated: {settings.people:,} invented people take {settings.drugs} "
        "invented drugs, a few of which truly help or harm."
    )
    folder = step("Simulate claims")(simulate)(directory, settings, progress, _write_evidence)
    write_dbt_project(folder.root)
    _gather_other_evidence(folder)
    screen_beside_truth(folder)


def _gather_other_evidence(folder: StudyFolder) -> None:
    """Quietly, since the report shows it beside each trial."""
    study = load_study(folder.study_file)
    flows = {"Compare with known treatments": preclinical}
    if all(map(find_spec, TEXT_MODULES)):
        flows |= {"Rank by simulated abstracts": literature, "Read simulated notes": offlabel}
    else:
        tell("The simulated abstracts and notes are left unread: they need the 'text' extra.")
    for name, flow in flows.items():
        step(name)(_quietly)(flow, folder, study)


def _quietly(flow: Flow, folder: StudyFolder, study: Study) -> None:
    with displaying(Display()):
        flow(folder, study)


def screen_beside_truth(folder: StudyFolder, unless_screened: bool = False) -> None:
    study = load_study(folder.study_file)
    world = World(read_record(folder.root).settings)
    require_known_truth(study, world)

    def simulated_screen(folder: StudyFolder, study: Study) -> None:
        if unless_screened and _is_screened(folder, study):
            show_ranking(steps, folder, study, _truth_columns(folder, study, world))
        else:
            screen(folder, study, beside=lambda: _truth_columns(folder, study, world))

    run_flow(simulated_screen, folder, study)
    tell(
        "Planted HR is against no drug. True difference is against the trial's own comparators, "
        "so it is not quite zero for an inert drug when some of them work."
    )


def _is_screened(folder: StudyFolder, study: Study) -> bool:
    """Whether the latest published screen is of these settings and these claims."""
    if not folder.results.exists():
        return False
    with study_lock(folder):
        build = step("Refresh cohorts")(refresh_cohorts)(folder, study)
        with connect(folder) as connection:
            latest = connection.sql(
                """
                select study, inputs ->> 'cohort_build' from estimates.runs
                where kind = 'screen' order by run_number desc limit 1
                """
            ).fetchall()
    return latest == [(study.model_dump_json(), build)]


def _write_evidence(directory: Path, world: World) -> dict[str, Any]:
    """The text points to only some of the helpful drugs, as real evidence would."""
    drugs = world.formulary.ingredients.rename(
        {"ingredient_id": "drug_id", "ingredient_name": "drug_name"}
    )
    ratios = world.effects.hazard_ratios[:-1, 0]
    helpful = drugs["drug_name"].filter(ratios < 1).head(2).to_list()
    names = list(dict.fromkeys([*helpful, *drugs["drug_name"]]))
    conditions = pl.DataFrame({"name": [condition.name for condition in CHRONIC]})
    seed = world.settings.seed
    return {
        "knowledge": write_simulated_knowledge(
            directory / "knowledge", world.formulary, DISEASE.name, helpful
        ),
        "literature": write_simulated_literature(
            directory / "abstracts", drugs, conditions, DISEASE.name, helpful, seed
        ),
        "offlabel": write_simulated_notes(directory / "notes", names, DISEASE.name, seed),
    }


@step("Work out the truth")
def _truth_columns(folder: StudyFolder, study: Study, world: World) -> pl.DataFrame:
    with connect(folder) as connection:
        truth = Truth.of(connection, world, study)
        truths = truth.table(latest_audit(connection, study.analysis.propensity[0]))
    return truths.select(
        *TRIAL_KEY,
        _as_text(truths["true_risk_difference"], "{:+.1%}").alias("True difference"),
        _as_text(truths["planted_hazard_ratio"].replace(1, None), "{:.2f}").alias("Planted HR"),
    )


def _as_text(values: pl.Series, template: str) -> pl.Series:
    return pl.Series(
        ["" if value is None else template.format(value) for value in values], dtype=pl.String
    )
