"""Simulate one data set, screen it each way, and keep only its estimates beside the truth."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

import polars as pl

import reindicate
from reindicate.atomic import replacing
from reindicate.fingerprints import files_fingerprint, fingerprint
from reindicate.simulation.effects import SYNERGY
from reindicate.simulation.settings import Settings
from reindicate.simulation.study_file import study_values
from reindicate.simulation.study_folder import simulate
from reindicate.simulation.world import World
from reindicate.study import Study, StudyFolder, parse_study
from reindicate.validation.scenarios import ALL_LEVELS_SCENARIO
from reindicate.validation.truth import TRIAL_KEY, trial_truths
from reindicate.warehouse import connect, refresh_cohorts

# The code whose change makes a stored data set stale.
DECIDING_CODE = (
    *(f"{package}/**/*.py" for package in ("simulation", "estimators", "propensity", "protocols")),
    "validation/data_sets.py",
    "validation/truth.py",
    "dbt_project/models/cohorts/**/*.sql",
)


@dataclass(frozen=True)
class Methods:
    protocols: Sequence[str] = ("new_user",)
    propensity: Sequence[str] = ("lstm", "logistic")
    estimand: Literal["att", "ate", "overlap"] = "att"


def code_fingerprint() -> str:
    return files_fingerprint(Path(reindicate.__file__).parent, *DECIDING_CODE)


def stored_path(
    directory: Path, scenario: str, settings: Settings, methods: Methods, code: str
) -> Path:
    digest = fingerprint(settings.model_dump(), asdict(methods), code)[:10]
    return directory / f"{scenario}-{settings.people}-{settings.seed}-{digest}.parquet"


def screen_data_set(
    path: Path,
    scenario: str,
    settings: Settings,
    methods: Methods,
    progress: Callable[[float], None],
) -> None:
    """Write one row per protocol, model and trial to `path`, whole or not at all."""
    from reindicate.propensity import fit_models
    from reindicate.protocols import estimate_study
    from reindicate.protocols.trials.loading import load_cohorts

    world = World(settings)
    with _scratch_folder(path.parent) as scratch:
        folder = simulate(scratch, settings)
        studies = [_study(world, scenario, methods, protocol) for protocol in methods.protocols]
        # The paper's cohorts depend on the future, so they have no causal contrast of their own.
        # They are held to that of new users, under their estimand.
        new_users = _study(world, scenario, methods, "new_user")
        truths = _truths(folder, world, new_users, studies)
        rows = []
        for done, study in enumerate(studies):
            refresh_cohorts(folder, study)
            with connect(folder) as connection:
                cohorts = load_cohorts(connection, study)
            scores = fit_models(cohorts, study, _part(progress, 2 * done, 2 * len(studies)))
            frames = estimate_study(
                cohorts, scores, study, _part(progress, 2 * done + 1, 2 * len(studies))
            )
            effects = frames["effect_estimates"].join(truths[study.estimand], TRIAL_KEY, how="left")
            rows += [
                effects.with_columns(direction=pl.col("risk_difference").sign()),
                _synergies(frames["synergy_estimates"], world, study),
            ]
    trials = pl.concat(rows, how="diagonal_relaxed")
    with replacing(path) as draft:
        trials.with_columns(scenario=pl.lit(scenario), seed=settings.seed).write_parquet(draft)


@contextmanager
def _scratch_folder(directory: Path) -> Iterator[Path]:
    """Always the same folder, so that what a killed run left is cleared by the next."""
    scratch = directory / ".validation-scratch"
    shutil.rmtree(scratch, ignore_errors=True)
    try:
        yield scratch
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _study(world: World, scenario: str, methods: Methods, protocol: str) -> Study:
    values = study_values(world)
    if scenario == ALL_LEVELS_SCENARIO:
        values["candidates"]["levels"] = ["ingredient", "class", "combination"]
    analysis = {"propensity": list(methods.propensity), "estimand": methods.estimand}
    return parse_study(values | {"design": {"protocol": protocol}, "analysis": analysis})


def _truths(
    folder: StudyFolder, world: World, new_users: Study, studies: list[Study]
) -> dict[str, pl.DataFrame]:
    refresh_cohorts(folder, new_users)
    with connect(folder) as connection:
        return {
            estimand: trial_truths(connection, world, estimand, new_users.design.follow_up_days)
            for estimand in {study.estimand for study in studies}
        }


def _synergies(estimates: pl.DataFrame, world: World, study: Study) -> pl.DataFrame:
    """Tests of synergy, as a level of their own that has findings but no risk difference."""
    pair = [world.formulary.names[drug] for drug in world.effects.synergy or ()]
    is_planted = (pl.col("outcome") == world.codebook.outcomes[0].name) & pl.all_horizontal(
        pl.col("first_drug_name", "second_drug_name").is_in(pair)
    )
    return estimates.select(
        *("drug_id", "drug_name", "outcome", "propensity_model", "status"),
        "interaction_ratio",
        # A pair that does not beat each of its drugs is not reported, whatever its q-value.
        q_value=pl.when(pl.col("is_synergistic") | (pl.col("interaction_ratio") > 1)).then(
            "q_value"
        ),
        level=pl.lit("synergy"),
        protocol=pl.lit(study.design.protocol),
        direction=(pl.col("interaction_ratio") - 1).sign(),
        planted_hazard_ratio=pl.when(is_planted).then(SYNERGY).otherwise(1.0),
    )


def _part(progress: Callable[[float], None], done: int, parts: int) -> Callable[[float], None]:
    return lambda share: progress((done + share) / parts)
