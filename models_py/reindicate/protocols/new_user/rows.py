"""Result rows: their keys, what a failed trial leaves, and gathering them into tables."""

import logging
from collections import defaultdict
from collections.abc import Iterable

import numpy as np
import polars as pl

from reindicate.protocols.new_user.cohorts import Trial
from reindicate.protocols.new_user.descriptions import Row
from reindicate.protocols.new_user.tables import TABLES, frame
from reindicate.protocols.new_user.weighting import Setting

Tables = dict[str, pl.DataFrame]
Settings = dict[str, Setting]
# What a trial's own data can cause. Running out of memory, say, is no property of one trial.
NUMERICAL_ERRORS = (ArithmeticError, ValueError, IndexError, np.linalg.LinAlgError)

log = logging.getLogger(__name__)


def trial_key(setting: Setting, trial: Trial, outcome: int) -> Row:
    return trial.exposure.key | {
        "outcome": setting.cohorts.outcomes[outcome],
        "comparator": trial.comparator,
        "propensity_model": setting.model,
    }


def estimate_defaults(setting: Setting, trial: Trial) -> Row:
    study = setting.study
    return {
        "protocol": study.design.protocol,
        "estimand": study.estimand,
        "is_primary": trial.comparator == study.comparator.strategies[0]
        and setting.model == study.analysis.propensity[0],
        "is_calibrated": False,
        "has_unequal_loss": False,
    }


def failure(error: Exception) -> Row:
    log.debug("A trial failed", exc_info=error)
    # The message could quote a person's data, so only the kind of error is kept.
    return {"status": "failed", "status_detail": type(error).__name__}


def as_tables(rows: Iterable[tuple[str, Row]]) -> Tables:
    by_table = defaultdict(list)
    for name, row in rows:
        by_table[name].append(row)
    return {name: frame(TABLES[name], table) for name, table in by_table.items()}


def gather(parts: Iterable[Tables]) -> Tables:
    tables = {name: [frame(columns, [])] for name, columns in TABLES.items()}
    for part in parts:
        for name, table in part.items():
            tables[name].append(table)
    return {name: pl.concat(pieces, rechunk=True) for name, pieces in tables.items()}
