"""Keep the statements that a dbt run executed, and execute them again without dbt.

Settings reach SQL as tables, so the installed models compile to the same statements for every
study. dbt takes seconds to start and to compile them, and is needed only once per installation.
"""

import json
import os
import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection

from reindicate.atomic import replacing
from reindicate.fingerprints import fingerprint
from reindicate.sql import identifier
from reindicate.warehouse.project import DBT_PACKAGE, models_fingerprint

KINDS = ("table", "view")


@dataclass(frozen=True)
class Statement:
    """A model's or a hook's SQL. A hook makes no relation."""

    name: str
    sql: str
    kind: str | None = None
    schema: str = ""
    relation: str = ""


class Recording:
    """Of one selection of the installed models. It holds nothing of any study."""

    def __init__(self, select: Sequence[str]) -> None:
        # The key is taken before dbt runs, and checked again before its statements are kept.
        self._project = _project_fingerprint()
        options = {name: value for name, value in os.environ.items() if name.startswith("DBT_")}
        self._name = f"{fingerprint(list(select), options)}.json"

    def load(self) -> list[Statement] | None:
        # A home folder that is missing or read-only, or a damaged file, costs time only.
        with suppress(OSError, RuntimeError, ValueError, TypeError):
            return [Statement(**fields) for fields in json.loads(self._file().read_bytes())]
        return None

    def save(self, results: Sequence[Any], project: Path) -> None:
        """`results` are dbt's, in the order in which it ran them."""
        if _project_fingerprint() != self._project:
            return
        statements = [asdict(_executed(result.node, project)) for result in results]
        with suppress(OSError, RuntimeError):
            file = self._file()
            if not file.parent.exists():
                shutil.rmtree(file.parent.parent, ignore_errors=True)  # Those of older models.
                for folder in file.parents[2::-1]:
                    # Whoever could write there could choose what runs on the warehouse.
                    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with replacing(file) as draft:
                draft.write_text(json.dumps(statements), encoding="utf-8")

    def _file(self) -> Path:
        home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
        return home / "reindicate" / fingerprint(DBT_PACKAGE) / self._project / self._name


def make_room(connection: DuckDBPyConnection, statements: Sequence[Statement]) -> None:
    """Create the schemas, and drop any table that is to become a view, or view a table."""
    present = connection.sql(
        "select table_schema, table_name, if(table_type = 'VIEW', 'view', 'table') "
        "from information_schema.tables where table_catalog = current_database()"
    ).fetchall()
    kinds = {(each.schema, each.relation): each.kind for each in statements if each.kind}
    for schema in {schema for schema, _ in kinds}:
        connection.execute(f"create schema if not exists {identifier(schema)}")
    for schema, relation, kind in present:
        if kinds.get((schema, relation), kind) != kind:
            connection.execute(f"drop {kind} {identifier(schema)}.{identifier(relation)}")


def _executed(node: Any, project: Path) -> Statement:
    if node.resource_type == "operation":
        return Statement(node.name, node.compiled_code)
    # Only these are one statement, which does not depend on what the warehouse holds.
    assert node.config.materialized in KINDS, node.name
    assert not (node.config.pre_hook or node.config.post_hook), node.name
    sql = (project / node.build_path).read_text(encoding="utf-8")
    return Statement(node.name, sql, node.config.materialized, node.schema, node.alias)


def _project_fingerprint() -> str:
    return fingerprint(version("dbt-core"), version("dbt-duckdb"), models_fingerprint(DBT_PACKAGE))
