"""One run of a study: its identity, and the lock that makes other runs wait."""

import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import version
from platform import python_version
from typing import Any

from filelock import FileLock, Timeout

from reindicate.study import Study, StudyFolder
from reindicate.study.folder import SIMULATION_MARKER
from reindicate.warehouse.results.reading import open_results
from reindicate.warehouse.stored.tables import ONE_DRUG

ONE_DRUG_CAVEAT = (
    "This run tried one drug, and its q-values allow for no other. "
    "If a screen suggested the drug, go by that screen's verdict."
)
RECORDED_PACKAGES = (
    "reindicate dbt-core dbt-duckdb duckdb polars numpy scipy scikit-learn statsmodels torch"
)


def utc_now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)


def new_run_id(started_at: datetime) -> str:
    return f"{started_at:%Y%m%dT%H%M%S}-{secrets.token_hex(4)}"


@cache
def versions() -> dict[str, str]:
    return {"python": python_version()} | {
        package: version(package) for package in RECORDED_PACKAGES.split()
    }


@dataclass
class Run:
    folder: StudyFolder
    study: Study
    kind: str
    is_simulated: bool = False
    started_at: datetime = field(default_factory=utc_now)
    inputs: dict[str, Any] = field(default_factory=dict)
    timings: dict[str, float] = field(default_factory=dict)
    cohort_build: str | None = None
    """If set, the run is stored only while the warehouse still holds this build."""
    run_id: str = field(init=False)

    def __post_init__(self) -> None:
        self.run_id = new_run_id(self.started_at)

    @property
    def caveat(self) -> str | None:
        caveats = [self.study.protocol.caveat, ONE_DRUG_CAVEAT if self.kind == ONE_DRUG else None]
        return " ".join(filter(None, caveats)) or None


@contextmanager
def study_lock(folder: StudyFolder, on_wait: Callable[[], None] = lambda: None) -> Iterator[None]:
    """Runs of one study queue. The system frees the lock of a run that is killed."""
    lock = FileLock(folder.private("locks") / "run.lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        on_wait()
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


@contextmanager
def start_run(
    folder: StudyFolder, study: Study, kind: str, on_wait: Callable[[], None] = lambda: None
) -> Iterator[Run]:
    with study_lock(folder, on_wait):
        if folder.results.exists():
            # Results that could not be added to are refused now, not after the work.
            with open_results(folder):
                pass
        marker = study.source and folder.resolve(study.source.path) / SIMULATION_MARKER
        yield Run(folder, study, kind, is_simulated=bool(marker and marker.exists()))
