"""Commands that simulate claims. Their options are the fields of the simulator's `Settings`."""

import shlex
from collections.abc import Iterable
from dataclasses import asdict, make_dataclass
from pathlib import Path
from typing import Annotated, Any, get_args

from cyclopts import Parameter
from pydantic import ValidationError

from reindicate.errors import ReindicateError
from reindicate.simulation.settings import Settings
from reindicate.study.analysis import PropensityModel
from reindicate.study.protocol_registry import PROTOCOLS, Estimand
from reindicate.validation.scenarios import SCENARIOS
from reindicate_flows.commands import app

MAX_DATA_SETS = 10_000
FIELDS = Settings.model_fields


def _options(names: Iterable[str], **defaults: Any) -> Any:
    """A dataclass of the named settings, which cyclopts turns into one option each."""
    fields = []
    for name in sorted(names, key=list(FIELDS).index):
        field = FIELDS[name]
        negative = [f"--no-{name.replace('_', '-')}"] if field.default is True else []
        option = Annotated[field.annotation, Parameter(help=field.description, negative=negative)]  # type: ignore[name-defined]
        fields.append((name, option, defaults.get(name, field.default)))
    options = make_dataclass("Options", fields, frozen=True)
    options.__module__ = __name__  # cyclopts does not look inside a class of the standard library.
    return Parameter(name="*")(options)


def _settings(options: Any, **fixed: Any) -> Settings:
    try:
        return Settings(**asdict(options) | fixed)
    except ValidationError as error:
        problem = error.errors()[0]
        if not problem["loc"]:
            raise ReindicateError(str(problem["ctx"]["error"])) from None
        option = "--" + str(problem["loc"][0]).replace("_", "-")
        advice = problem["msg"].replace("Input", "it", 1)
        raise ReindicateError(f"{option}: found {problem['input']}; {advice}") from None


def _any_of(choices: Iterable[str]) -> Parameter:
    return Parameter(choices=choices, consume_multiple=1, metavar="NAME...", show_default=" ".join)


SimulateOptions: Any = _options(FIELDS)
DemoOptions: Any = _options(["people", "drugs", "seed"])
# What is planted is left to the scenarios.
ValidateOptions: Any = _options(
    FIELDS.keys() - set().union(*SCENARIOS.values(), ["file_type"]), format="omop"
)


@app.command
def simulate(
    directory: Path, /, *, options: SimulateOptions = SimulateOptions(), notes: bool = False
) -> None:
    """Write a study on simulated claims with known truth.

    Args:
        directory: A new or empty folder, for the claims, vocabulary, study.yml and truth.csv.
        notes: Also write clinical notes, for `reindicate offlabel`.
    """
    from reindicate.simulation.conditions import DISEASE
    from reindicate.simulation.notes import write_simulated_notes
    from reindicate.simulation.study_folder import simulate
    from reindicate.simulation.world import World
    from reindicate.warehouse import write_dbt_project
    from reindicate_flows.steps import progress, step, tell

    settings = _settings(options)

    def add_notes(directory: Path, world: World) -> dict[str, Any]:
        if not notes:
            return {}
        names = world.formulary.names
        return {
            "offlabel": write_simulated_notes(
                directory / "notes", names, DISEASE.name, settings.seed
            )
        }

    folder = step("Simulate claims")(simulate)(directory, settings, progress, add_notes)
    write_dbt_project(folder.root)
    tell(
        f"Wrote simulated claims of {settings.people:,} people; truth.csv has the planted effects."
    )
    tell(f"Next: reindicate screen {shlex.quote(str(directory / 'study.yml'))}")


@app.command
def demo(directory: Path = Path("demo"), /, *, options: DemoOptions = DemoOptions()) -> None:
    """Screen simulated claims, and print the ranking beside the truth.

    Args:
        directory: A new or empty folder, or an earlier demo.
    """
    from reindicate_flows.demo import demo

    demo(directory, _settings(options, effects=True))


@app.command
def validate(
    directory: Path = Path("validation"),
    /,
    *,
    scenarios: Annotated[tuple[str, ...], _any_of(SCENARIOS)] = ("null", "effects"),
    protocols: Annotated[tuple[str, ...], _any_of(PROTOCOLS)] = ("new_user",),
    propensity: Annotated[tuple[str, ...], _any_of(get_args(PropensityModel))] = (
        "lstm",
        "logistic",
    ),
    estimand: Estimand = "att",
    data_sets: int = 10,
    options: ValidateOptions = ValidateOptions(),
    study: Path | None = None,
) -> None:
    """Measure bias, coverage and false discoveries on simulated claims.

    Repeats simulation and screen, and prints error rates as a Markdown table.
    Run it again to resume, or to add data sets: each takes the next seed.

    Args:
        directory: Keeps each data set's estimates and truth.
        estimand: Whose effect new_user estimates.
        data_sets: How many for each scenario.
        study: Instead, screen this study from `simulate` and print it beside the truth.
    """
    if study:
        from reindicate.study import StudyFolder
        from reindicate_flows.demo import screen_beside_truth

        screen_beside_truth(StudyFolder.of(study))
        return
    if not 1 <= data_sets <= MAX_DATA_SETS:
        raise ReindicateError(
            f"--data-sets: found {data_sets}; give a number from 1 to {MAX_DATA_SETS:,}"
        )
    plan = [
        (scenario, _settings(options, seed=seed, file_type="parquet", **SCENARIOS[scenario]))
        for seed in range(options.seed, options.seed + data_sets)
        for scenario in dict.fromkeys(scenarios)
    ]

    from reindicate.validation.data_sets import Methods
    from reindicate_flows.validation import validate

    methods = Methods(
        # new_user comes first, since its cohorts are already there for the truth.
        protocols=sorted(set(protocols), reverse=True),
        propensity=list(dict.fromkeys(propensity)),
        estimand=estimand,
    )
    validate(directory, plan, methods)
