"""The dbt-duckdb plugin that loads the study and its files, so `dbt run` needs no prior step."""

import os
from pathlib import Path
from typing import Any

from dbt.adapters.duckdb.credentials import DuckDBCredentials
from dbt.adapters.duckdb.plugins import BasePlugin
from dbt.flags import get_flags
from dbt.task.base import get_nearest_project_dir
from dbt_common.exceptions import DbtRuntimeError
from duckdb import DuckDBPyConnection

from reindicate.errors import ReindicateError
from reindicate.study import StudyFolder, load_study
from reindicate.warehouse.connection import ReplacedSpace, connect, duckdb_config, limit_memory
from reindicate.warehouse.dbt_runs import in_progress
from reindicate.warehouse.inputs import load_inputs
from reindicate.warehouse.project import require_installed_models


class Plugin(BasePlugin):
    def initialize(self, plugin_config: dict[str, Any]) -> None:
        self.failure: str | None = None
        self.is_bare_dbt = not in_progress
        if in_progress:
            self.folder = in_progress[0]
            self.space = ReplacedSpace(self.folder)
        else:
            self._load_study()

    def _load_study(self) -> None:
        flags = get_flags()
        self.folder = StudyFolder.of(get_nearest_project_dir(flags.PROJECT_DIR))
        # This process is dbt's own, and a user's threads and hooks may write and checkpoint freely.
        os.umask(0o077)
        for made_by_dbt in (self.folder.root / "target", Path(flags.LOG_PATH)):
            if made_by_dbt.is_dir() and self.folder.root in made_by_dbt.absolute().parents:
                made_by_dbt.chmod(0o700)
        # dbt opens a connection on each of its threads: a failure is found once and kept.
        try:
            require_installed_models(self.folder.root)
            self.study = load_study(self.folder.study_file)
            with connect(self.folder) as connection:
                load_inputs(connection, self.study, self.folder, read_claims=True)
        except ReindicateError as error:
            self.failure = str(error)

    def update_connection_config(self, creds: DuckDBCredentials, config: dict[str, Any]) -> None:
        if self.failure:
            raise DbtRuntimeError(self.failure)
        creds.path = str(self.folder.warehouse)
        config.update(duckdb_config(self.folder))

    def configure_connection(self, conn: DuckDBPyConnection) -> None:
        if self.is_bare_dbt:
            limit_memory(conn, self.study.source)
            conn.execute("reset wal_autocheckpoint")

    def configure_cursor(self, cursor: DuckDBPyConnection) -> None:
        """dbt calls this before each model."""
        if not self.is_bare_dbt:
            self.space.free_if_large(cursor)
