"""The screen: its steps, in order."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import polars as pl

from reindicate.errors import ReindicateError
from reindicate.evidence.joint.own_indications import with_own_indications
from reindicate.report.terminal.cohorts import attrition_table, feasibility_table, why_no_trials
from reindicate.report.terminal.labels import show_labels
from reindicate.report.terminal.pairs import groups_table
from reindicate.report.terminal.ranking import show_ranking
from reindicate.study import Study, StudyFolder
from reindicate.warehouse import connect
from reindicate.warehouse.results import Run, disclosed
from reindicate.warehouse.results.checkpoints import (
    estimates_checkpoint,
    read_frames,
    scores_checkpoint,
    write_frames,
)
from reindicate.warehouse.results.store import require_build
from reindicate.warehouse.stored.tables import ONE_DRUG
from reindicate_flows import steps
from reindicate_flows.cluster import work_runner
from reindicate_flows.importing import LOADING, slow_libraries
from reindicate_flows.publishing import check_destinations, publish_run, recorded_run
from reindicate_flows.refresh import COHORT_TABLES, prepare_cohorts
from reindicate_flows.steps import progress, show, step, tell

if TYPE_CHECKING:
    from reindicate.propensity import FittedModels
    from reindicate.propensity.cohorts import Cohorts

NEEDED_SECTIONS = ("source", "disease", "outcomes")
PUBLISHED_TABLES = COHORT_TABLES | {
    "code_sets": "cohorts.code_sets",
    "comparator_drugs": "cohorts.comparator_drugs",
    "cohort_characteristics": "cohorts.cohort_profile",
}
GROUP_TABLES = {
    "outcome_groups": """(
        select outcome, group_id, left_out_because is null as is_screened, n_people_with_event
        from cohorts.group_outcomes where left_out_because is distinct from 'too_few_events'
    )"""
}
SCORES_FILE = "scores.npz"


def screen(
    folder: StudyFolder, study: Study, beside: Callable[[], pl.DataFrame] | None = None
) -> None:
    """Refresh the cohorts, emulate a trial for every drug, and publish the results.

    `beside` is called once they are published, for more columns to show in the ranking.
    """
    study.require(*NEEDED_SECTIONS, command="screen")
    check_destinations(study)
    with recorded_run(folder, study, "screen") as run:
        prepare_cohorts(run, slow_libraries(study))
        _publish(run, _estimates(run))
        show_ranking(steps, folder, study, beside() if beside else None)
        if study.knowledge.indications:
            show_labels(steps, folder)


def one_drug(folder: StudyFolder, study: Study) -> None:
    """Emulate the trials of the drug in `candidates.only`, beside the study's latest screen."""
    study.require(*NEEDED_SECTIONS, command="screen")
    check_destinations(study)
    with recorded_run(folder, study, ONE_DRUG) as run:
        attrition = prepare_cohorts(run, slow_libraries(study))
        frames = _estimates(run)
        if frames["effect_estimates"].is_empty():
            raise ReindicateError(why_no_trials(attrition, study))
        _publish(run, frames)
        show_ranking(steps, folder, study, run_id=run.run_id)


def feasibility(folder: StudyFolder, study: Study) -> None:
    """Count each trial's people and events, and its power. Nothing is trained or published."""
    study.require(*NEEDED_SECTIONS, command="screen")
    with recorded_run(folder, study, "screen") as run:
        attrition = prepare_cohorts(run, [LOADING])
        trials = _size_trials(cohorts_of(run), study)
    show("Attrition", attrition_table(attrition))
    if trials.is_empty():
        tell(why_no_trials(attrition, study))
    else:
        show("Feasibility", feasibility_table(disclosed("feasibility", trials, study.publish)))
    if study.has_all_outcomes and trials.height:
        with connect(folder) as connection:
            groups = connection.sql(f"from {GROUP_TABLES['outcome_groups']}").pl()
        show("Diagnosis groups", groups_table(disclosed("outcome_groups", groups, study.publish)))
        tell("Feasibility is shown for the rarest group, the middle one and the commonest.")
    tell("This was a dry run: nothing was trained or published.")


def _publish(run: Run, frames: dict[str, pl.DataFrame]) -> None:
    copies = PUBLISHED_TABLES | (GROUP_TABLES if run.study.has_all_outcomes else {})
    publish_run(run, with_own_indications(frames, run.folder, run.study), copies)


def _estimates(run: Run) -> dict[str, pl.DataFrame]:
    checkpoint = estimates_checkpoint(run)
    frames = checkpoint.load(read_frames)
    if frames is not None:
        tell("Reusing the trained model and its estimates: the study and data are unchanged.")
        return frames
    cohorts = cohorts_of(run)
    frames = _estimate_effects(cohorts, trained_models(cohorts, run), run.study)
    checkpoint.save(partial(write_frames, frames))
    return frames


def trained_models(cohorts: "Cohorts", run: Run) -> "FittedModels":
    from reindicate.propensity import FittedModels

    checkpoint = scores_checkpoint(run)
    saved = checkpoint.load(lambda directory: FittedModels.load(directory / SCORES_FILE))
    if saved is not None:
        tell("Reusing the trained model: its cohorts and settings are unchanged.")
        return saved
    scores = _train(cohorts, run.study)
    checkpoint.save(lambda directory: scores.save(directory / SCORES_FILE))
    return scores


# The library is imported inside the steps, so that a rerun that reuses them never loads PyTorch.
@step("Load cohorts")
def cohorts_of(run: Run) -> "Cohorts":
    from reindicate.protocols.trials.loading import load_cohorts

    with connect(run.folder) as connection:
        require_build(connection, run)
        return load_cohorts(connection, run.study)


@step("Train propensity model")
def _train(cohorts: "Cohorts", study: Study) -> "FittedModels":
    from reindicate.propensity import fit_models

    return fit_models(cohorts, study, progress, work_runner())


@step("Estimate effects")
def _estimate_effects(
    cohorts: "Cohorts", scores: "FittedModels", study: Study
) -> dict[str, pl.DataFrame]:
    from reindicate.protocols import estimate_study

    return estimate_study(cohorts, scores, study, progress, work_runner())


@step("Size trials")
def _size_trials(cohorts: "Cohorts", study: Study) -> pl.DataFrame:
    from reindicate.protocols.new_user.all_outcomes.feasibility import group_feasibility
    from reindicate.protocols.trials.feasibility import feasibility

    return (group_feasibility if study.has_all_outcomes else feasibility)(cohorts, study)
