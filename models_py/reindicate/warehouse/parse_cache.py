"""Share dbt's parse of the installed models between studies. It holds nothing of any study."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.metadata import version
from pathlib import Path

from reindicate.atomic import replacing
from reindicate.fingerprints import fingerprint
from reindicate.warehouse.project import DBT_PACKAGE, models_fingerprint


@contextmanager
def shared_parse(project: Path) -> Iterator[None]:
    """Start a project that has only the installed models from their last parse, if they match."""
    parsed = project / "target" / "partial_parse.msgpack"
    cached = None
    # A home folder that cannot be written to costs time only.
    with suppress(OSError, RuntimeError):
        cached = _cache_file()
        if cached.exists():
            parsed.parent.mkdir(exist_ok=True)
            shutil.copyfile(cached, parsed)
    yield
    with suppress(OSError):
        if cached and not cached.exists():
            shutil.rmtree(cached.parent, ignore_errors=True)
            cached.parent.mkdir(parents=True)
            with replacing(cached) as draft:
                shutil.copyfile(parsed, draft)


def _cache_file() -> Path:
    name = fingerprint(version("dbt-core"), version("dbt-duckdb"), models_fingerprint(DBT_PACKAGE))
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return home / "reindicate" / fingerprint(DBT_PACKAGE) / f"{name}.msgpack"
