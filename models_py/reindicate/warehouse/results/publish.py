"""Copy the marts to results.duckdb."""

from pathlib import Path

from reindicate.sql import transaction
from reindicate.study import Study, StudyFolder
from reindicate.warehouse.connection import connect
from reindicate.warehouse.results.history import open_history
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
    build_marts(folder, study, [kind for (kind,) in kinds])
    with connect(folder) as connection:
        write_results(connection, "marts", folder.results, folder.private("publishing"))
    return folder.results
