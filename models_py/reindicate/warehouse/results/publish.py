"""Copy the marts to results.duckdb."""

from pathlib import Path

from reindicate.sql import transaction
from reindicate.study import Study, StudyFolder
from reindicate.warehouse.connection import connect
from reindicate.warehouse.results.history import list_runs, open_history
from reindicate.warehouse.results.marts import build_marts
from reindicate.warehouse.results.results_file import write_results
from reindicate.warehouse.stored.tables import every_run


def publish(folder: StudyFolder, study: Study) -> Path:
    """Publish every stored run. The caller holds the study's lock."""
    with open_history(folder) as connection, transaction(connection):
        connection.execute("delete from publishing.settings")
        connection.execute(
            "insert into publishing.settings values ($min_cell_count, $round_to)",
            study.publish.limits,
        )
        kinds = connection.sql(f"select distinct kind from {every_run('runs')}").fetchall()
    build_marts(folder, study, [kind for (kind,) in kinds] or ["screen"])
    with connect(folder) as connection:
        write_results(connection, "marts", folder.results, folder.private("publishing"))
    return folder.results


def is_behind_settings(folder: StudyFolder, study: Study) -> bool:
    """Whether publishing again would hide or round more than results.duckdb does."""
    runs, limits = list_runs(folder), study.publish.limits
    # Stored format 1 is not rounded. Without a warehouse it is someone's copy, and is left alone.
    round_to = runs["round_to"].fill_null(0 if folder.warehouse.exists() else limits["round_to"])
    return any(
        (runs["min_cell_count"] < limits["min_cell_count"]) | (round_to < limits["round_to"])
    )
