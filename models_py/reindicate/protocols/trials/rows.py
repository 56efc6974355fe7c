"""Result rows: their keys, what a failed trial leaves, and gathering them into tables."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import numpy as np
import polars as pl

from reindicate.propensity.cohorts import Trial
from reindicate.protocols.trials.descriptions import Row
from reindicate.protocols.trials.weighting import TrialContext
from reindicate.warehouse.stored import result_frame, tables_about_drugs

Tables = dict[str, pl.DataFrame]
# What a trial's own data can cause. Any other error is a fault of the program, and stops the run.
NUMERICAL_ERRORS = (ArithmeticError, np.linalg.LinAlgError)

log = logging.getLogger(__name__)


def trial_key(context: TrialContext, trial: Trial, outcome: int) -> Row:
    return trial.exposure.key | {
        "outcome": context.cohorts.outcomes[outcome],
        "comparator": trial.comparator,
        "propensity_model": context.model_name,
    }


def estimate_defaults(context: TrialContext, trial: Trial) -> Row:
    study = context.study
    return {
        "protocol": study.design.protocol,
        "estimand": study.estimand,
        "is_primary": trial.comparator == study.comparator.strategies[0]
        and context.model_name == study.analysis.propensity[0],
        "is_first_pass": False,
        "is_calibrated": False,
        "has_unequal_loss": False,
    }


def failure(error: Exception) -> Row:
    log.debug("A trial failed", exc_info=error)
    # The message could quote a person's data, so only the kind of error is kept.
    return {"status": "failed", "status_detail": type(error).__name__}


@contextmanager
def side_analysis(name: str, estimate: Row) -> Iterator[None]:
    """If the block's arithmetic fails, the trial keeps its estimate, and its row names the loss."""
    try:
        yield
    except NUMERICAL_ERRORS:
        log.debug("The analysis %s failed", name, exc_info=True)
        estimate["failed_analyses"] = ", ".join(
            filter(None, [estimate.get("failed_analyses"), name])
        )


def as_tables(rows: Iterable[tuple[str, Row]]) -> Tables:
    by_table = defaultdict(list)
    for name, row in rows:
        by_table[name].append(row)
    return {name: result_frame(name, table) for name, table in by_table.items()}


def gather(parts: Iterable[Tables]) -> Tables:
    tables = {name: [result_frame(name)] for name in tables_about_drugs()}
    for part in parts:
        for name, table in part.items():
            tables.setdefault(name, []).append(table)
    return {name: pl.concat(pieces, rechunk=True) for name, pieces in tables.items()}
