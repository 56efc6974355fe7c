"""The bias of on-treatment estimates when people stop a drug because they are getting worse.

The same simulated trials are weighted with what is recorded during follow-up, and from the baseline
alone. Estimates are against the whole pool and uncalibrated, so that only the weights differ.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.ablation import estimate
from reindicate.protocols.trials.weighting import TrialContext
from reindicate.runners import run_in_threads
from reindicate.simulation.settings import Settings
from reindicate.validation.data_sets import DataSet, Prepared, prepare
from reindicate.validation.scenarios import scenario_settings
from reindicate.validation.truth import TRIAL_KEY

SCENARIO = "stops_when_worse"


def beside_truth(prepared: Prepared) -> pl.DataFrame:
    cohorts, model, world = prepared.cohorts(), prepared.fitted().models["lstm"], prepared.world
    models = {
        "follow-up": model,
        "baseline": replace(model, risk_changes=np.zeros_like(model.risk_changes)),
    }
    trials = [trial for trial in cohorts.trials if trial.role == "reported"]
    rows = [
        row
        for name, each in models.items()
        for part in run_in_threads(
            estimate, TrialContext(cohorts, prepared.study(), name, each), trials
        )
        for row in part
    ]
    stopped = np.array(world.formulary.names)[world.biases.is_stopped_when_worse[:-1]]
    return (
        pl.DataFrame(rows, infer_schema_length=None)
        .join(prepared.truth().table(), TRIAL_KEY)
        .with_columns(stopped_when_worse=pl.col("drug_name").is_in(stopped.tolist()))
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.on_treatment", description=__doc__)
    parser.add_argument("directory", type=Path, metavar="DIR")
    parser.add_argument("--data-sets", type=int, default=2)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    trials = pl.concat(
        beside_truth(prepare(DataSet(SCENARIO, settings), options.directory / "prepared"))
        for seed in range(options.seed, options.seed + options.data_sets)
        for settings in [Settings(**scenario_settings(SCENARIO, seed))]
    )
    truth = pl.col("true_risk_difference")
    error = 100 * (pl.col("risk_difference") - truth)
    summary = trials.group_by("stopped_when_worse", weights="model").agg(
        trials=pl.len(),
        bias_per_100=error.mean(),
        its_error=error.std() / pl.len().sqrt(),
        coverage=truth.is_between("ci_lower", "ci_upper").mean(),
    )
    print(summary.sort("stopped_when_worse", "weights").write_csv(float_precision=3))


if __name__ == "__main__":
    main()
