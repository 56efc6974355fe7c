"""Confirming a screen's candidates in the people held out: the steps, in order."""

import polars as pl

from reindicate.report.terminal.confirmations import show_confirmations
from reindicate.study import Study, StudyFolder
from reindicate.warehouse import connect, refresh_cohorts
from reindicate.warehouse.results import Run
from reindicate.warehouse.results.holdout import FrozenScreen, count_opening, freeze_screen
from reindicate.warehouse.results.inputs import describe_inputs
from reindicate.warehouse.results.store import require_build
from reindicate.warehouse.stored import result_frame
from reindicate_flows import steps
from reindicate_flows.cluster import cluster, work_runner
from reindicate_flows.importing import imported_meanwhile, slow_libraries
from reindicate_flows.publishing import check_destinations, publish_run, recorded_run
from reindicate_flows.steps import progress, step, tell


def confirm(folder: StudyFolder, study: Study) -> None:
    """Nothing about the people held out is shown or kept before the opening is recorded."""
    study.require("source", command="confirm")
    check_destinations(study)
    with recorded_run(folder, study, "confirm") as run:
        frozen = step("Freeze the screen")(freeze_screen)(folder, study)
        if frozen.candidates.is_empty():
            tell("The latest screen has no candidate, so the holdout stays closed.")
            return
        run.study = frozen.study
        build = step("Build the held-out cohorts")(refresh_cohorts)
        with imported_meanwhile(slow_libraries(run.study)) as start_importing:
            run.cohort_build = build(folder, frozen.held_out(), cluster(), start_importing)
        run.inputs |= describe_inputs(run)
        frames = {
            "confirmations": _test_candidates(run, frozen),
            "holdout_openings": result_frame("holdout_openings", [frozen.opening]),
        }
        count_opening(folder, run.run_id)
        publish_run(run, frames)
        show_confirmations(steps, folder)


def _test_candidates(run: Run, frozen: FrozenScreen) -> pl.DataFrame:
    from reindicate.propensity import fit_models
    from reindicate.protocols.new_user.all_outcomes.confirmation import estimate_group_candidates
    from reindicate.protocols.new_user.confirmation import estimate_candidates, with_holm
    from reindicate.protocols.trials.loading import load_cohorts

    study = frozen.held_out()
    with connect(run.folder) as connection:
        require_build(connection, run)
        frozen.require_same_codes(connection)
        cohorts = step("Load cohorts")(load_cohorts)(connection, study)
    fitted = step("Train propensity model")(fit_models)(cohorts, study, progress, work_runner())
    estimate = estimate_group_candidates if study.has_all_outcomes else estimate_candidates
    rows = step("Test candidates")(estimate)(
        cohorts, fitted, study, frozen.candidates, frozen.pools, progress, work_runner()
    )
    return with_holm(rows)
