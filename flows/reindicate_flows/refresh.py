"""Refresh the cohorts, and say who is in them."""

from collections.abc import Sequence

import polars as pl

from reindicate.report.terminal.cohorts import (
    attrition_table,
    control_matches,
    match_warnings,
    matches_table,
    quality_warnings,
)
from reindicate.study import Study, StudyFolder
from reindicate.warehouse import connect, refresh_cohorts
from reindicate.warehouse.results import Run, disclosed
from reindicate.warehouse.results.inputs import describe_inputs
from reindicate_flows.cluster import cluster
from reindicate_flows.importing import imported_meanwhile
from reindicate_flows.publishing import recorded_run
from reindicate_flows.steps import show, step, tell, warn

COHORT_TABLES = {
    "attrition": "cohorts.attrition",
    "code_set_matches": "cohorts.code_set_matches",
    "data_quality": "quality.data_quality",
}


def refresh(folder: StudyFolder, study: Study) -> None:
    """Rebuild the cohorts from the claims as they now are. Nothing is estimated or published."""
    study.require("source", "disease", command="refresh")
    with recorded_run(folder, study, "screen") as run:
        show("Attrition", attrition_table(prepare_cohorts(run)))


def prepare_cohorts(run: Run, needed_next: Sequence[str] = ()) -> pl.DataFrame:
    """Bind the run to a current build, and return its attrition as it would be published.

    If the cohorts have to be built, the modules in `needed_next` are imported meanwhile.
    """
    with imported_meanwhile(needed_next) as start_importing:
        build = step("Refresh cohorts")(refresh_cohorts)
        run.cohort_build = build(run.folder, run.study, cluster(), start_importing)
    run.inputs |= describe_inputs(run)
    tables = _count_people(run)
    if share := run.study.design.holdout:
        tell(f"{share:.0%} of people are held out for `reindicate confirm`, and are not counted.")
    matches = tables["code_set_matches"]
    is_control = pl.col("role") == "negative_control"
    show("People matched by each code set", matches_table(matches.filter(~is_control)))
    if matches.filter(is_control).height:
        tell(control_matches(matches.filter(is_control)))
    for line in match_warnings(matches) + quality_warnings(tables["data_quality"]):
        warn(line)
    if run.study.comparator.drugs and "named" not in run.study.comparator.strategies:
        warn("comparator.drugs is not used: add `named` to comparator.strategies")
    return tables["attrition"]


@step("Count people")
def _count_people(run: Run) -> dict[str, pl.DataFrame]:
    with connect(run.folder) as connection:
        return {
            name: disclosed(name, connection.sql(f"from {relation}").pl(), run.study.publish)
            for name, relation in COHORT_TABLES.items()
        }
