"""Keep the cohorts current, and tell a complete build from one that stopped half way."""

from collections.abc import Callable

import duckdb

from reindicate.runners import Runner
from reindicate.study import Study, StudyFolder, load_study
from reindicate.warehouse.connection import connect
from reindicate.warehouse.dbt_runs import build_models
from reindicate.warehouse.inputs import load_inputs


def refresh_cohorts(
    folder: StudyFolder,
    study: Study | None = None,
    cluster: Runner | None = None,
    on_build: Callable[[], object] = lambda: None,
) -> str:
    """Build up to `cohorts` and `quality` unless they are current, and return the fingerprint.

    The workers of a `cluster` read the files. `on_build` is called before any model is built.
    """
    study = study or load_study(folder.study_file)
    with connect(folder) as connection:
        fingerprint = load_inputs(connection, study, folder, read_claims=True, cluster=cluster)
        if current_build(connection) != fingerprint:
            on_build()
            build_models(connection, folder, study, ["+tag:cohort_build"])
    return fingerprint


def current_build(connection: duckdb.DuckDBPyConnection) -> str | None:
    """The fingerprint of the loaded inputs, if every cohort model was built from them."""
    try:
        builds = connection.sql("select fingerprint from raw.build where is_complete").fetchall()
    except duckdb.CatalogException:
        return None
    return str(builds[0][0]) if builds else None
