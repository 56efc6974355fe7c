"""Commands that simulate claims. Their options are the fields of the simulator's `Settings`."""

import math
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
from reindicate.validation.scenarios import HARD_SCENARIOS, SCENARIOS, scenario_settings
from reindicate_flows.commands import app, read_study

MAX_DATA_SETS = 10_000
FIELDS = Settings.model_fields


def _options(names: Iterable[str], **defaults: Any) -> Any:
    """A dataclass of the named settings, which cyclopts turns into one option each."""
    fields = []
    for name in sorted(names, key=list(FIELDS).index):
        field = FIELDS[name]
        negative = [f"--no-{name.replace('_', '-')}"] if field.default is True else []
        default = defaults.get(name, field.default)
        kind = field.annotation if default is not None else int | None
        option = Annotated[kind, Parameter(help=field.description, negative=negative)]  # type: ignore[valid-type]
        fields.append((name, option, default))
    options = make_dataclass("Options", fields, frozen=True)
    options.__module__ = __name__  # cyclopts does not look inside a class of the standard library.
    return Parameter(name="*")(options)


def _settings(**values: Any) -> Settings:
    try:
        return Settings(**values)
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
# What is planted is left to the scenarios, and so are the sizes unless they are given.
SIZES = dict.fromkeys(["people", "drugs", "outcomes"])
ValidateOptions: Any = _options(
    FIELDS.keys() - set().union(*SCENARIOS.values(), ["file_type"]) | SIZES.keys(),
    format="omop",
    **SIZES,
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

    settings = _settings(**asdict(options))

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

    demo(directory, _settings(**asdict(options), effects=True))


@app.command
def validate(
    directory: Path = Path("validation"),
    /,
    *,
    scenarios: Annotated[tuple[str, ...], _any_of([*SCENARIOS, "hard"])] = ("null", "effects"),
    protocols: Annotated[tuple[str, ...], _any_of(PROTOCOLS)] = ("new_user",),
    propensity: Annotated[tuple[str, ...], _any_of(get_args(PropensityModel))] = (
        "lstm",
        "logistic",
    ),
    estimand: Estimand = "att",
    data_sets: int = 10,
    trials: int | None = None,
    keep: bool = False,
    options: ValidateOptions = ValidateOptions(),
    study: Path | None = None,
) -> None:
    """Measure bias, coverage and false discoveries on simulated claims.

    Repeats simulation and screen, and prints error rates as Markdown tables.
    Run it again to resume, or to add data sets: each takes the next seed.

    Args:
        directory: Keeps each data set's estimates and truth.
        scenarios: `hard` stands for the ten from healthy_same on, which have sizes of their own.
        estimand: Whose effect new_user estimates.
        data_sets: How many for each scenario.
        trials: Instead, as many data sets as give each scenario this many trials, and at least two.
        keep: Keep each data set's cohorts and models, for use after the estimators change.
        study: Instead, grade the screen on this study's own data, and add the card to its report.
            A study from `simulate` is first screened and printed beside the truth.
    """
    if study:
        _grade(study)
        return
    for option, count in {"--data-sets": data_sets, "--trials": trials}.items():
        if count is not None and not 1 <= count <= MAX_DATA_SETS:
            raise ReindicateError(
                f"{option}: found {count}; give a number from 1 to {MAX_DATA_SETS:,}"
            )
    chosen = {name: value for name, value in asdict(options).items() if value is not None}
    first_seed = chosen.pop("seed")
    names = [each for name in scenarios for each in (HARD_SCENARIOS if name == "hard" else [name])]
    plan = []
    for scenario in dict.fromkeys(names):
        first = _settings(**scenario_settings(scenario, first_seed, **chosen))
        count = max(2, math.ceil(trials / (first.drugs * first.outcomes))) if trials else data_sets
        plan += [
            (scenario, _settings(**scenario_settings(scenario, seed, **chosen)))
            for seed in range(first_seed, first_seed + count)
        ]

    from reindicate.validation.data_sets import DataSet
    from reindicate_flows.validation import validate

    methods = tuple(sorted(set(protocols), reverse=True)), tuple(dict.fromkeys(propensity))
    validate(directory, [DataSet(*each, *methods, estimand) for each in plan], keep)


def _grade(path: Path) -> None:
    folder, study = read_study(path)

    from reindicate.simulation.study_folder import RECORD
    from reindicate.validation.report_card import require_gradable
    from reindicate.validation.truth import UnknownTruthError
    from reindicate_flows.demo import screen_beside_truth
    from reindicate_flows.launch import run_flow
    from reindicate_flows.report_card import report_card
    from reindicate_flows.steps import warn

    require_gradable(study)
    if (folder.root / RECORD).exists():
        try:
            screen_beside_truth(folder, unless_screened=True)
        except UnknownTruthError as error:
            warn(str(error))
    run_flow(report_card, folder, study)
