"""Build the marts. They are views, so a run needs dbt only when the project has changed."""

from collections.abc import Iterable

from duckdb import CatalogException

from reindicate.fingerprints import files_fingerprint
from reindicate.study import Study, StudyFolder
from reindicate.warehouse import connect, run_dbt
from reindicate.warehouse.project import DBT_PACKAGE
from reindicate.warehouse.stored.tables import ONE_DRUG


def build_marts(folder: StudyFolder, study: Study, kinds: Iterable[str]) -> None:
    """A mart is tagged with the kinds of run that it shows."""
    project = files_fingerprint(DBT_PACKAGE, "models/**/*.*", "macros/**/*.sql")
    stale = sorted(
        {"screen" if kind == ONE_DRUG else kind for kind in kinds} - _built_kinds(folder, project)
    )
    if not stale:
        return
    run_dbt(folder, select=["runs", *(f"+tag:{kind}" for kind in stale)], study=study)
    with connect(folder) as connection:
        connection.execute(
            "create table if not exists marts._built (kind varchar primary key, project varchar)"
        )
        connection.execute(
            "insert or replace into marts._built select unnest($kinds), $project",
            {"kinds": stale, "project": project},
        )


def _built_kinds(folder: StudyFolder, project: str) -> set[str]:
    with connect(folder) as connection:
        try:
            built = connection.sql(
                "select kind from marts._built where project = ?", params=[project]
            )
        except CatalogException:
            return set()
        return {kind for (kind,) in built.fetchall()}
