"""A validation: its data sets in turn, then the tables."""

import shutil
import sys
from collections import defaultdict
from contextlib import redirect_stdout
from pathlib import Path

import polars as pl
from filelock import FileLock, Timeout

from reindicate.atomic import replacing
from reindicate.errors import ReindicateError
from reindicate.validation.data_sets import DataSet, prepare
from reindicate.validation.markdown import LEGEND, markdown_tables
from reindicate.validation.metrics import summarise
from reindicate.validation.screening import DECIDING_CODE, screen
from reindicate_flows.steps import progress, step, tell


def validate(directory: Path, plan: list[DataSet], keep: bool) -> None:
    """Only the tables go to standard output, so that they can be saved as they are."""
    directory.mkdir(parents=True, exist_ok=True)
    paths = [directory / f"{data_set.name(DECIDING_CODE)}.parquet" for data_set in plan]
    prepared = directory / "prepared"
    # Once it holds kept data sets, a run that forgets to ask for them must not cost them.
    keep = keep or prepared.exists()
    scratch = directory / ".validation-scratch"
    try:
        with FileLock(directory / ".lock", timeout=0), redirect_stdout(sys.stderr):
            if n_stored := sum(path.exists() for path in paths):
                tell(f"Reusing {n_stored} of {len(paths)} data sets from {directory}.")
            for number, (path, data_set) in enumerate(zip(paths, plan, strict=True), 1):
                if path.exists():
                    continue
                name = f"data set {number} of {len(paths)} ({data_set.scenario})"
                try:
                    ready = step(f"Prepare {name}")(prepare)(
                        data_set, prepared if keep else scratch, progress
                    )
                    with replacing(path) as draft:
                        step(f"Screen {name}")(screen)(ready, progress).write_parquet(draft)
                finally:
                    shutil.rmtree(scratch, ignore_errors=True)
    except Timeout:
        raise ReindicateError(
            f"{directory}: another validation is using it; wait, or name another folder"
        ) from None
    trials = pl.concat(map(pl.read_parquet, paths), how="diagonal_relaxed")
    if trials.is_empty():
        raise ReindicateError("no simulated drug had enough users for a trial; raise --people")
    print(_sizes(plan), markdown_tables(summarise(trials)), LEGEND, sep="\n\n")


def _sizes(plan: list[DataSet]) -> str:
    scenarios = defaultdict(list)
    for scenario, settings in {each.scenario: each.settings for each in plan}.items():
        scenarios[settings.people, settings.drugs].append(scenario)
    return "\n".join(
        f"{people:,} people and {drugs} drugs per data set: {', '.join(names)}."
        for (people, drugs), names in scenarios.items()
    )
