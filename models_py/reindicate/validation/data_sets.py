"""The slow stage of a validation: simulate a data set, build its cohorts, and train on them.

What it leaves does not depend on how effects are estimated, so it can be scored many times.
"""

import shutil
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import TypeAdapter

import reindicate
from reindicate.atomic import replacing
from reindicate.fingerprints import files_fingerprint, fingerprint
from reindicate.propensity import FittedModels, fit_models
from reindicate.propensity.cohorts import Cohorts
from reindicate.protocols.trials.loading import load_cohorts
from reindicate.runners import Progress, ignore_progress
from reindicate.simulation.settings import Settings
from reindicate.simulation.study_file import study_values
from reindicate.simulation.study_folder import simulate
from reindicate.simulation.world import World
from reindicate.study import Study, StudyFolder, parse_study
from reindicate.study.protocol_registry import Estimand
from reindicate.validation.scenarios import ALL_LEVELS_SCENARIO
from reindicate.validation.truth import Truth
from reindicate.warehouse import connect, refresh_cohorts

# The code whose change makes a prepared data set stale.
PREPARING_CODE = (
    *(f"{package}/**/*.py" for package in ("simulation", "propensity")),
    "estimators/ridge.py",
    "protocols/trials/*loading.py",
    "protocols/*/protocol.toml",
    "validation/data_sets.py",
    "validation/truth.py",
    *(
        f"dbt_project/models/{layer}/**/*.sql"
        for layer in ("staging", "cleaning", "omop", "cohorts")
    ),
)


@dataclass(frozen=True)
class DataSet:
    """What to simulate, and the methods that screen it."""

    scenario: str
    settings: Settings
    protocols: tuple[str, ...] = ("new_user",)
    propensity: tuple[str, ...] = ("lstm",)
    estimand: Estimand = "att"

    def name(self, code: tuple[str, ...]) -> str:
        """A file name that changes with the data set, and with the files that match `code`."""
        digest = fingerprint(_JSON.dump_json(self), _code_fingerprint(code))[:10]
        return f"{self.scenario}-{self.settings.people}-{self.settings.seed}-{digest}"

    def study(self, world: World, protocol: str, *models: str) -> Study:
        values = study_values(world)
        if self.scenario == ALL_LEVELS_SCENARIO:
            values["candidates"]["levels"] = ["ingredient", "class", "combination"]
        return parse_study(
            values
            | {
                "design": values.get("design", {}) | {"protocol": protocol},
                "analysis": {
                    "propensity": list(models or self.propensity),
                    "estimand": self.estimand,
                },
                "publish": {"min_cell_count": 1},
            }
        )


_JSON = TypeAdapter(DataSet)


@cache
def _code_fingerprint(patterns: tuple[str, ...]) -> str:
    return files_fingerprint(Path(reindicate.__file__).parent, *patterns)


class Prepared:
    """A folder that `prepare` wrote: each protocol's warehouse, fitted models and truth."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.data_set = _JSON.validate_json((path / "data_set.json").read_bytes())
        self.world = World(self.data_set.settings)

    def study(self, protocol: str = "new_user", *models: str) -> Study:
        return self.data_set.study(self.world, protocol, *models)

    def cohorts(self, protocol: str = "new_user") -> Cohorts:
        with connect(StudyFolder.of(self.path / protocol)) as connection:
            return load_cohorts(connection, self.study(protocol))

    def fitted(self, protocol: str = "new_user") -> FittedModels:
        return FittedModels.load(self.path / protocol / "models.npz")

    def truth(self, protocol: str = "new_user") -> Truth:
        return Truth.load(self.path / protocol)


def prepare(data_set: DataSet, directory: Path, progress: Progress = ignore_progress) -> Prepared:
    """Prepare a data set in a folder within `directory`, unless a current one is there."""
    path = directory / data_set.name(PREPARING_CODE)
    if not path.exists():
        directory.mkdir(parents=True, exist_ok=True)
        with replacing(path) as draft, TemporaryDirectory(dir=draft.parent) as scratch:
            draft.mkdir()
            (draft / "data_set.json").write_bytes(_JSON.dump_json(data_set))
            _fill(Prepared(draft), simulate(scratch, data_set.settings), progress)
    return Prepared(path)


def _fill(prepared: Prepared, simulated: StudyFolder, progress: Progress) -> None:
    protocols = prepared.data_set.protocols
    kept = {protocol: StudyFolder(prepared.path / protocol / "study.yml") for protocol in protocols}
    # Cohorts that depend on the future have no causal contrast of their own. They are held to
    # that of new users, under their estimand.
    refresh_cohorts(simulated, prepared.study("new_user"))
    with connect(simulated) as connection:
        for protocol, folder in kept.items():
            folder.root.mkdir()
            Truth.of(connection, prepared.world, prepared.study(protocol)).save(folder.root)
    # new_user comes first, since its cohorts are already built.
    for protocol in sorted(protocols, key=lambda name: name != "new_user"):
        study, folder = prepared.study(protocol), kept[protocol]
        refresh_cohorts(simulated, study)
        shutil.copyfile(simulated.warehouse, folder.warehouse)
        fit_models(prepared.cohorts(protocol), study, progress).save(folder.root / "models.npz")
