"""One folder is one study: where its files are."""

from dataclasses import dataclass
from pathlib import Path

from reindicate.errors import ReindicateError

# A file of this name says that the data beside it are simulated.
SIMULATION_MARKER = "SIMULATED.txt"


@dataclass(frozen=True)
class StudyFolder:
    study_file: Path

    @classmethod
    def of(cls, path: Path | str) -> "StudyFolder":
        """From a study file of any name, or from the folder that holds `study.yml`."""
        path = Path(path).absolute()
        return cls(path / "study.yml" if path.is_dir() else path)

    @property
    def root(self) -> Path:
        return self.study_file.parent

    @property
    def warehouse(self) -> Path:
        return self.root / "warehouse.duckdb"

    @property
    def results(self) -> Path:
        return self.root / "results.duckdb"

    @property
    def report(self) -> Path:
        return self.root / "report.html"

    def private(self, name: str) -> Path:
        """A folder for logs, spill files or checkpoints, which are as private as the warehouse."""
        parent = self.root / ".reindicate"
        parent.mkdir(mode=0o700, exist_ok=True)
        if parent.stat().st_mode & 0o077:  # Copying or unpacking a study can open it up.
            parent.chmod(0o700)
        (parent / name).mkdir(mode=0o700, exist_ok=True)
        return parent / name

    def resolve(self, path: Path) -> Path:
        try:
            return self.root / path.expanduser()
        except RuntimeError:
            raise ReindicateError(
                f"{path}: starts with the home folder of a user whom this machine does not know; "
                "write ~/ for your own, or the whole path"
            ) from None
