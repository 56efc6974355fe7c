"""What the trained network adds, on simulated claims whose confounders are all recorded.

The default model, the same with its network left at its random start, and a large-scale lasso
weight the same trials. Estimates are against the whole pool and uncalibrated, so that only the
models differ. Data sets that `reindicate validate DIR --propensity lstm --keep` left are reused.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path
from unittest import mock

import polars as pl

from benchmarks.lasso import Lasso
from reindicate.propensity.cohorts import Cohorts, Trial
from reindicate.propensity.lstm import cross_fitting, training
from reindicate.propensity.lstm.model import Lstm
from reindicate.propensity.lstm.network import PropensityNetwork
from reindicate.propensity.model import PropensityModel
from reindicate.propensity.training_data import TrainingData
from reindicate.protocols.new_user.emulation import Emulation, outcome_balance
from reindicate.protocols.trials.weighting import (
    TrialContext,
    trial_population,
    weighted_population,
)
from reindicate.runners import ignore_progress, run_in_threads
from reindicate.simulation.settings import Settings
from reindicate.validation.data_sets import DataSet, Prepared, prepare
from reindicate.validation.scenarios import SCENARIOS, scenario_settings
from reindicate.validation.truth import TRIAL_KEY

# Every scenario is confounded by timing, and effects_end by nothing else.
DEFAULT_SCENARIOS = ["effects_end", "recurring_code"]


def models(prepared: Prepared, cohorts: Cohorts) -> Iterator[tuple[str, PropensityModel]]:
    def untrained(data: TrainingData, fold: int, device: str) -> PropensityNetwork:
        return training._new_network(data, data.training(fold), fold)

    arguments = cohorts, prepared.study(), ignore_progress, run_in_threads
    yield "default", prepared.fitted().models["lstm"]
    with mock.patch.object(cross_fitting, "train_network", untrained):
        model = Lstm.fit(*arguments)
    yield "untrained network", model
    yield "lasso", Lasso.fit(*arguments)


def estimate(context: TrialContext, trial: Trial) -> list[dict]:
    population = weighted_population(trial_population(context, trial))
    key = trial.exposure.key | {"comparator": trial.comparator, "model": context.model_name}
    return [
        key | {"outcome": name} | Emulation(outcome_balance(population, outcome)).summary()
        for outcome, name in enumerate(context.cohorts.outcomes)
    ]


def beside_truth(prepared: Prepared) -> pl.DataFrame:
    cohorts, rows = prepared.cohorts(), []
    trials = [trial for trial in cohorts.trials if trial.role == "reported"]
    for name, model in models(prepared, cohorts):
        context = TrialContext(cohorts, prepared.study(), name, model)
        rows += [row for part in run_in_threads(estimate, context, trials) for row in part]
    estimates = pl.DataFrame(rows, infer_schema_length=None)
    return estimates.join(prepared.truth().table(), TRIAL_KEY, maintain_order="left").with_columns(
        scenario=pl.lit(prepared.data_set.scenario)
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.ablation", description=__doc__)
    parser.add_argument("directory", type=Path, metavar="DIR")
    parser.add_argument("--scenarios", nargs="+", choices=SCENARIOS, default=DEFAULT_SCENARIOS)
    parser.add_argument("--data-sets", type=int, default=3)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--small", action="store_true", help="8,000 people and 8 drugs")
    options = parser.parse_args()
    sizes = {"people": 8_000, "drugs": 8} if options.small else {}
    trials = pl.concat(
        (
            beside_truth(prepare(DataSet(name, settings), options.directory / "prepared"))
            for name in options.scenarios
            for seed in range(options.seed, options.seed + options.data_sets)
            for settings in [Settings(**scenario_settings(name, seed, **sizes))]
        ),
        how="diagonal_relaxed",
    )
    truth = pl.col("true_risk_difference")
    summary = trials.group_by("scenario", "model", maintain_order=True).agg(
        trials=pl.len(),
        rmse=((pl.col("risk_difference") - truth) ** 2).mean().sqrt(),
        standard_error=(pl.col("standard_error") ** 2).mean().sqrt(),
        coverage=truth.is_between("ci_lower", "ci_upper").mean(),
        ok=(pl.col("status") == "ok").mean(),
    )
    with pl.Config(tbl_formatting="MARKDOWN", tbl_hide_column_data_types=True, tbl_rows=-1):
        print(summary.with_columns(pl.selectors.float().round(4)))


if __name__ == "__main__":
    main()
