"""Finished steps of a run, kept so that the next run need not repeat them."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import polars as pl

import reindicate
from reindicate.fingerprints import files_fingerprint, fingerprint
from reindicate.warehouse.results.run import Run, versions

Saved = TypeVar("Saved")

KEPT = 3
SCORING_SETTINGS = {"analysis": {"seed", "propensity", "device", "max_training_people"}}
# Named by exclusion, so that a new setting invalidates estimates unless someone says otherwise.
NOT_ESTIMATION_SETTINGS = {
    "name",
    "publish",
    "knowledge",
    "literature",
    "offlabel",
    "combine",
    "execution",
}


@dataclass(frozen=True)
class Checkpoint:
    path: Path

    def load(self, read: Callable[[Path], Saved]) -> Saved | None:
        if not self.path.is_dir():
            return None
        self.path.touch()
        try:
            return read(self.path)
        except Exception:  # However it was damaged, the step can simply run again.
            return None

    def save(self, write: Callable[[Path], None]) -> None:
        """The caller holds the study's lock."""
        draft = self.path.with_name("draft")
        newest_first = sorted(self.path.parent.iterdir(), key=lambda path: -path.stat().st_mtime)
        for stale in [draft, self.path, *newest_first[KEPT - 1 :]]:
            shutil.rmtree(stale, ignore_errors=True)
        draft.mkdir()
        write(draft)
        draft.rename(self.path)


def scores_checkpoint(run: Run) -> Checkpoint:
    return _checkpoint(run, "scores", run.study.model_dump(mode="json", include=SCORING_SETTINGS))


def estimates_checkpoint(run: Run) -> Checkpoint:
    settings = run.study.model_dump(mode="json", exclude=NOT_ESTIMATION_SETTINGS)
    return _checkpoint(run, "estimates", settings)


def _checkpoint(run: Run, step: str, settings: dict[str, Any]) -> Checkpoint:
    key = fingerprint(run.cohort_build, settings, _software())
    return Checkpoint(run.folder.private(step) / key)


def write_frames(frames: dict[str, pl.DataFrame], directory: Path) -> None:
    for name, frame in frames.items():
        frame.write_parquet(directory / f"{name}.parquet")
    (directory / "tables.txt").write_text(" ".join(frames))


def read_frames(directory: Path) -> dict[str, pl.DataFrame]:
    names = (directory / "tables.txt").read_text().split()
    return {name: pl.read_parquet(directory / f"{name}.parquet", glob=False) for name in names}


@cache
def _software() -> str:
    return fingerprint(versions(), files_fingerprint(Path(reindicate.__file__).parent, "**/*.py"))
