"""Write a study folder of simulated claims, replacing nothing but an earlier simulation's files."""

import shutil
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from reindicate.errors import ReindicateError
from reindicate.fingerprints import file_digest
from reindicate.simulation.claims import record_claims
from reindicate.simulation.formats import DATE_FORMATS, LAYOUTS, omop
from reindicate.simulation.settings import Settings
from reindicate.simulation.study_file import CLAIMS, VOCABULARY, study_text, study_values
from reindicate.simulation.table_writers import table_writer
from reindicate.simulation.world import World
from reindicate.study import StudyFolder
from reindicate.study.folder import SIMULATION_MARKER

RECORD = "simulation.json"
DRAFT = ".simulating"
NOTICE = "These claims are simulated. No real person or drug is in them.\n"

# Writes further files into the folder, and returns the sections of study.yml to set.
Extension = Callable[[Path, World], Mapping[str, Any]]


class Record(BaseModel):
    settings: Settings
    files: dict[str, str]
    """The SHA-256 of each file written, by its path within the folder."""


def simulate(
    directory: Path | str,
    settings: Settings,
    progress: Callable[[float], None] = lambda share: None,
    extend: Extension = lambda directory, world: {},
) -> StudyFolder:
    """Write claims, their vocabulary, study.yml and the planted truth into `directory`."""
    directory = Path(directory).absolute()
    earlier_files = _replaceable_files(directory)
    world = World(settings)
    draft = directory / DRAFT
    shutil.rmtree(draft, ignore_errors=True)
    (draft / CLAIMS).mkdir(parents=True)
    try:
        _write_claims(draft, world, progress)
        outcomes = [outcome.name for outcome in world.codebook.outcomes]
        world.effects.table(world.formulary, outcomes).write_csv(draft / "truth.csv")
        values = study_values(world) | dict(extend(draft, world))
        (draft / "study.yml").write_text(study_text(values), encoding="utf-8")
        _move_in(draft, directory, settings, earlier_files)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    return StudyFolder.of(directory)


def read_record(directory: Path) -> Record:
    try:
        return Record.model_validate_json((directory / RECORD).read_bytes())
    except (FileNotFoundError, ValidationError):
        raise ReindicateError(
            f"{directory}: has no readable {RECORD}, so it is not a simulated study; "
            "make one in a new folder with `reindicate simulate`"
        ) from None


def _write_claims(directory: Path, world: World, progress: Callable[[float], None]) -> None:
    settings, formulary = world.settings, world.formulary
    (directory / CLAIMS / SIMULATION_MARKER).write_text(NOTICE, encoding="utf-8")
    date_format = DATE_FORMATS.get(settings.format)
    with table_writer(directory / CLAIMS, settings.file_type, date_format) as append:
        for chunk in range(world.n_chunks):
            claims = record_claims(world, world.lives(chunk))
            for name, rows in LAYOUTS[settings.format](claims).items():
                append(name, rows)
            progress((chunk + 1) / world.n_chunks)
        if settings.format == "omop":
            for name, rows in omop.vocabulary_tables(world).items():
                append(name, rows)
            return
    vocabulary = directory / VOCABULARY
    vocabulary.mkdir()
    formulary.ndc_ingredient.write_csv(vocabulary / "ndc_ingredient.csv")
    classes = formulary.ingredients.select("ingredient_id", "atc_code")
    classes.write_csv(vocabulary / "ingredient_atc.csv")
    formulary.atc.write_csv(vocabulary / "atc.csv")


def _replaceable_files(directory: Path) -> list[Path]:
    """An earlier simulation's files, provided that nobody has made the study their own."""
    if not directory.exists() or all(path.name == DRAFT for path in directory.iterdir()):
        return []
    if not (directory / RECORD).is_file():
        raise ReindicateError(
            f"{directory}: already holds files that were not simulated; name a new or empty folder"
        )
    recorded = read_record(directory).files
    present = {
        name: path
        for top in {name.partition("/")[0] for name in recorded}
        for name, path in _files(directory, top).items()
    }
    for name, path in present.items():
        if name not in recorded or file_digest(path) != recorded[name]:
            raise ReindicateError(
                f"{path}: was added or changed after the simulation, so this folder is left "
                "alone; name a new or empty folder"
            )
    return list(present.values())


def _move_in(draft: Path, directory: Path, settings: Settings, earlier_files: list[Path]) -> None:
    files = {
        name: path for top in draft.iterdir() for name, path in _files(draft, top.name).items()
    }
    for name in files:
        if (directory / name).exists() and directory / name not in earlier_files:
            raise ReindicateError(
                f"{directory / name}: was not simulated, so this folder is left alone; "
                "name a new or empty folder"
            )
    record = Record(
        settings=settings, files={name: file_digest(files[name]) for name in sorted(files)}
    )
    for path in earlier_files:
        path.unlink()
    for parent in {path.parent for path in earlier_files} - {directory}:
        with suppress(OSError):
            parent.rmdir()
    (directory / RECORD).write_text(record.model_dump_json(indent=2) + "\n", encoding="utf-8")
    for name, path in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        path.replace(directory / name)


def _files(root: Path, top: str) -> dict[str, Path]:
    """The file called `top` in the root, or every file in the folder called that."""
    entries = [entry for entry in root.iterdir() if entry.name == top]
    paths = [path for entry in entries for path in (entry, *entry.rglob("*")) if path.is_file()]
    return {path.relative_to(root).as_posix(): path for path in paths}
