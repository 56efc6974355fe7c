"""Write a run back to the warehouse: all of it, or nothing."""

import json
from collections.abc import Mapping
from pathlib import Path

import duckdb
import polars as pl
from duckdb import DuckDBPyConnection

from reindicate.errors import ReindicateError
from reindicate.sql import OFFLINE, transaction
from reindicate.study import Study, StudyFolder
from reindicate.warehouse import current_build
from reindicate.warehouse.results.history import open_history
from reindicate.warehouse.results.run import Run, utc_now, versions
from reindicate.warehouse.stored import TRIAL_KEY, create_stored_tables
from reindicate.warehouse.stored.frames import require_declared
from reindicate.warehouse.stored.tables import every_run
from reindicate.warehouse.stored.templates import verdict_model


def save_run(run: Run, frames: Mapping[str, pl.DataFrame], copies: Mapping[str, str]) -> None:
    """Store each frame, and each warehouse table named in `copies`, as `estimates.<key>`."""
    with open_history(run.folder) as connection, transaction(connection):
        _insert_run(connection, run, frames, copies)


def with_verdicts(frames: Mapping[str, pl.DataFrame], study: Study) -> pl.DataFrame:
    """`effect_estimates` with the verdicts that storing these frames would give it."""
    with duckdb.connect(config=dict(OFFLINE)) as connection:
        create_stored_tables(connection)
        _insert_run(connection, Run(StudyFolder(Path()), study, "screen"), frames, {})
        verdicts = connection.sql(str(verdict_model())).pl().drop("run_id")
    return frames["effect_estimates"].join(verdicts, TRIAL_KEY, "left", maintain_order="left")


def require_build(connection: DuckDBPyConnection, run: Run) -> None:
    if run.cohort_build is not None and current_build(connection) != run.cohort_build:
        raise ReindicateError(
            f"{run.folder.warehouse}: its cohorts were rebuilt during this run, so nothing was "
            "stored; run it again"
        )


def _insert_run(
    connection: DuckDBPyConnection,
    run: Run,
    frames: Mapping[str, pl.DataFrame],
    copies: Mapping[str, str],
) -> None:
    require_build(connection, run)
    for name, frame in frames.items():
        connection.register(f"frame_{name}", frame.to_arrow())
    for name, relation in {**copies, **{name: f"frame_{name}" for name in frames}}.items():
        require_declared(name, connection.sql(f"from {relation}").columns)
        connection.execute(
            f"insert into estimates.{name} by name select $run as run_id, * from {relation}",
            {"run": run.run_id},
        )
    record = {
        "run_id": run.run_id,
        "kind": run.kind,
        "study_name": run.study.name,
        "database": run.study.database,
        "disease": run.study.disease and run.study.disease.name,
        "follow_up_days": run.study.design.follow_up_days,
        "looks_ahead": run.study.protocol.looks_ahead,
        "caveat": run.caveat,
        "cohort_rules": run.study.protocol.rules.model_dump_json(),
        "started_at": run.started_at,
        "finished_at": utc_now(),
        "is_simulated": run.is_simulated,
        "seed": run.study.analysis.seed,
        **run.study.publish.limits,
        "study": run.study.model_dump_json(),
        "inputs": json.dumps(run.inputs),
        "versions": json.dumps(versions()),
        "timings": json.dumps(run.timings),
    }
    values = ", ".join(f"${column} as {column}" for column in record)
    connection.execute(
        f"""
        insert into estimates.runs by name
        select {values}, coalesce(max(run_number), 0) + 1 as run_number from {every_run("runs")}
        """,
        record,
    )
