"""The study designs. Each folder with a protocol.toml has a `screening.estimate` to go with it."""

from importlib import import_module
from typing import TYPE_CHECKING

import polars as pl

from reindicate.runners import Progress, Runner, ignore_progress, run_in_threads
from reindicate.study import Study

if TYPE_CHECKING:
    from reindicate.propensity import FittedModels
    from reindicate.propensity.cohorts import Cohorts


def estimate_study(
    cohorts: "Cohorts",
    fitted: "FittedModels",
    study: Study,
    progress: Progress = ignore_progress,
    runner: Runner = run_in_threads,
) -> dict[str, pl.DataFrame]:
    """The result tables of a screen, by the analysis of the study's protocol."""
    design = "new_user.all_outcomes" if study.has_all_outcomes else study.protocol.name
    screening = import_module(f"{__name__}.{design}.screening")
    return screening.estimate(cohorts, fitted, study, progress, runner)
