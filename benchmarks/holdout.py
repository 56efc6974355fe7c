"""Over seeds, compare candidates' estimates in the screen and in the holdout with the truth."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from reindicate.simulation.settings import Settings
from reindicate.simulation.study_file import study_values
from reindicate.simulation.study_folder import simulate
from reindicate.simulation.world import World
from reindicate.study import parse_study
from reindicate.validation.truth import TRIAL_KEY, Truth
from reindicate.warehouse import connect
from reindicate.warehouse.results import open_results
from reindicate_flows.confirm import confirm
from reindicate_flows.screen import screen
from reindicate_flows.steps import Display, displaying

FIRST_SEED = 9000


def candidates(root: Path, settings: Settings) -> pl.DataFrame:
    folder, world = simulate(root, settings), World(settings)
    values = study_values(world) | {
        "design": {"holdout": 0.5},
        "publish": {"min_cell_count": 1},
    }
    study = parse_study(values)
    screen(folder, study)
    with connect(folder) as connection:
        truth = Truth.of(connection, world, study)
    confirm(folder, study)
    with open_results(folder) as results:
        if results.sql("from latest_candidates").pl().is_empty():
            return pl.DataFrame()
        audit = results.sql("from latest_comparator_audit").pl()
        rows = results.sql("from latest_confirmations").pl()
    return rows.join(truth.table(audit), TRIAL_KEY).with_columns(seed=settings.seed)


def mean_error(rows: pl.DataFrame, column: str) -> str:
    """Candidates of one data set share comparators, so the standard error is clustered by seed."""
    errors = rows.select("seed", error=100 * (pl.col(column) - pl.col("true_risk_difference")))
    mean, n_seeds = errors["error"].mean(), errors["seed"].n_unique()
    totals = errors.group_by("seed").agg((pl.col("error") - mean).sum())["error"]
    error = ((totals**2).sum() * n_seeds / max(n_seeds - 1, 1)) ** 0.5 / errors.height
    return f"{mean:+.2f} per 100 (standard error {error:.2f})"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=10)
    parts = []
    for seed in range(FIRST_SEED, FIRST_SEED + parser.parse_args().seeds):
        settings = Settings(
            people=12_000,
            drugs=16,
            outcomes=8,
            negative_controls=0,
            rare_codes=20,
            effects=True,
            file_type="parquet",
            seed=seed,
        )
        with TemporaryDirectory() as scratch, displaying(Display()):
            parts.append(candidates(Path(scratch), settings))
        print(f"Seed {seed}: {parts[-1].height} candidates", flush=True)
    rows = pl.concat([part for part in parts if part.height])
    truth = pl.col("true_risk_difference")
    covered = rows.select(truth.is_between("ci_lower", "ci_upper").sum()).item()
    print(f"Candidates: {rows.height}. Confirmed: {rows['is_confirmed'].sum()}.")
    print(f"Mean true risk difference: {100 * rows.select(truth.mean()).item():+.2f} per 100")
    print(f"Mean error in the screen: {mean_error(rows, 'screen_risk_difference')}")
    print(f"Mean error in the holdout: {mean_error(rows, 'risk_difference')}")
    print(f"Holdout intervals that cover the truth: {covered}")
