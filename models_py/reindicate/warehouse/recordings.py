"""Keep the statements that a dbt run executed, so that they can be replayed without dbt.

Settings reach SQL as tables, so the installed models compile to the same statements for every
study. dbt takes seconds to start and to compile them, and is needed only once per installation.
"""

import json
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from reindicate.atomic import replacing
from reindicate.fingerprints import fingerprint
from reindicate.warehouse.project import DBT_PACKAGE, models_fingerprint

KINDS = ("table", "view")
# Tables' depths are multiples of this, so that views between them do not keep two tables apart.
TABLE_STEP = 10


@dataclass(frozen=True)
class Statement:
    """A model's or a hook's SQL. A hook makes no relation."""

    name: str
    sql: str
    depth: int
    """It reads only what statements of a lesser depth make."""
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
        statements = [asdict(each) for each in _executed([each.node for each in results], project)]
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


def _executed(nodes: Sequence[Any], project: Path) -> Iterator[Statement]:
    depths: dict[str, int] = {}
    for node in nodes:
        if node.resource_type == "operation":
            # The only hook that has SQL is the one that ends a run.
            yield Statement(node.name, node.compiled_code, TABLE_STEP * len(nodes))
            continue
        # Only these are one statement, which does not depend on what the warehouse holds.
        assert node.config.materialized in KINDS, node.name
        assert not (node.config.pre_hook or node.config.post_hook), node.name
        sql = (project / node.build_path).read_text(encoding="utf-8")
        # Unlike a node's list of parents, its SQL also names what its ephemeral parents read.
        deepest = max((each for name, each in depths.items() if name in sql), default=0)
        kind = node.config.materialized
        depth = deepest + (1 if kind == "view" else TABLE_STEP - deepest % TABLE_STEP)
        depths[node.relation_name] = depth
        yield Statement(node.name, sql, depth, kind, node.schema, node.alias)


def _project_fingerprint() -> str:
    return fingerprint(version("dbt-core"), version("dbt-duckdb"), models_fingerprint(DBT_PACKAGE))
