"""`outcomes: all`: its time, its memory, its agreement with single screens, and its error rate."""

import argparse
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from benchmarks.commands import REINDICATE, measure, print_table
from reindicate.simulation.settings import Settings
from reindicate.simulation.study_file import study_text, study_values
from reindicate.simulation.study_folder import simulate
from reindicate.simulation.world import World
from reindicate.study import StudyFolder, parse_study
from reindicate.warehouse import connect
from reindicate.warehouse.results import open_results
from reindicate_flows.screen import screen
from reindicate_flows.steps import Display, displaying

EXACT = {"publish": {"min_cell_count": 1}}
GROUP_CODES = """
    select outcome, list(code) filter (icd_version = 9) as icd9,
        list(code) filter (icd_version = 10) as icd10
    from cohorts.group_outcomes join omop.condition_code using (group_id)
    where left_out_because is null group by all order by outcome
"""


def estimates(folder):
    with open_results(folder) as results:
        return results.sql("from latest_effect_estimates").pl()


def screened(folder, settings, outcomes):
    """In this process, where only the estimates matter."""
    values = study_values(World(settings)) | EXACT | {"outcomes": outcomes}
    with displaying(Display()):
        screen(folder, parse_study(values))
    return estimates(folder)


def timed(source, settings, **sections):
    """From CSV to the report, in a fresh copy of the folder."""
    with TemporaryDirectory() as scratch:
        root = shutil.copytree(source.root, Path(scratch) / "study", symlinks=True)
        (root / "study.yml").write_text(study_text(study_values(World(settings)) | sections))
        measurement, folder = measure(*REINDICATE, "screen", root), StudyFolder.of(root)
        pairs = estimates(folder)
        return measurement, [
            f"{pairs['drug_id'].n_unique()} by {pairs['outcome'].n_unique()}",
            f"{(~pairs['is_first_pass']).sum():,}",
            f"{pairs['direction'].count():,}",
            f"{measurement.seconds:.0f} s",
            f"{measurement.peak_gb:.1f} GB",
            f"{folder.report.stat().st_size / 1e6:.1f} MB",
        ]


HEADER = ["Drugs by outcomes", "Full trials", "Findings", "Time", "Peak memory", "Report"]


def time(root, people, seed):
    settings = Settings(people=people, effects=True, seed=seed)
    folder = simulate(root, settings)
    # The first screen on a machine also compiles the dbt project.
    small = Settings(people=500, drugs=4, seed=seed)
    timed(simulate(root.with_name("warm-up"), small), small)
    (one, first), (every, second) = timed(folder, settings), timed(folder, settings, outcomes="all")
    print_table(HEADER, [first, second])
    print(f"\nAll outcomes take {every.seconds / one.seconds:.1f} times as long as one.")


def memory(root, people, seed):
    settings = Settings(people=people, drugs=500, effects=True, seed=seed)
    measurement, row = timed(simulate(root, settings), settings, outcomes="all")
    print_table(HEADER, [row])
    steps = measurement.steps.items()
    rows = ([name, f"{seconds:.0f} s", f"{gb:.1f} GB"] for name, (seconds, gb) in steps)
    print_table(["Step", "Time", "Peak memory"], rows)


def agreement(root, people, seed):
    """Simulated outcomes are the most confounded groups, so half the sample is of those."""
    settings = Settings(people=people, outcomes=12, graded_effects=True, seed=seed)
    folder = simulate(root, settings)
    together = screened(folder, settings, "all")
    with connect(folder) as connection:
        groups = connection.sql(GROUP_CODES).pl().sample(fraction=1, shuffle=True, seed=seed)
    planted = [outcome.icd10 for outcome in World(settings).codebook.outcomes]
    is_planted = pl.col("icd10").list.eval(pl.element().is_in(planted)).list.any()
    sample = pl.concat([groups.filter(is_planted).head(2), groups.filter(~is_planted).head(2)])
    alone = pl.concat(
        screened(folder, settings, [group])
        for group in sample.rename({"outcome": "name"}).to_dicts()
    )
    gap = (pl.col("risk_difference_all") - pl.col("risk_difference")) / pl.col("standard_error")
    both = alone.filter(status="ok").join(together, ["drug_id", "outcome"], suffix="_all")
    parts = [*both.group_by("outcome", maintain_order=True), (("All",), both)]
    print_table(
        ["Outcome", "Pairs", "First pass only", "Within half a standard error", "Typical gap"],
        (
            [
                name,
                f"{pairs.height}",
                f"{pairs['is_first_pass_all'].sum()}",
                f"{pairs.select((gap.abs() < 0.5).mean()).item():.1%}",
                f"{pairs.select(gap.abs().median()).item():.2f}",
            ]
            for (name,), pairs in parts
        ),
    )


def errors(root, people, seed, n_seeds=3):
    """With no effects, a screen should have a false candidate once in 40, and a harm as often."""
    rows = []
    for own_seed in range(seed, seed + n_seeds):
        settings = Settings(
            people=people // 2, drugs=24, outcomes=12, hidden_confounder=own_seed % 2 == 1,
            file_type="parquet", seed=own_seed,
        )  # fmt: skip
        pairs = screened(simulate(root / str(own_seed), settings), settings, "all")
        p_values = pairs.filter(status="ok").select(pl.coalesce("calibrated_p_value", "p_value"))
        rows.append(
            [
                f"{own_seed}",
                "yes" if settings.hidden_confounder else "no",
                f"{p_values.height:,}",
                *(f"{(p_values.to_series() < limit).mean():.2%}" for limit in (0.05, 0.002)),
                *(f"{(pairs['verdict'] == each).sum()}" for each in ("candidate", "harm")),
            ]
        )
    header = ["Seed", "Hidden confounder", "Pairs", "p < 0.05", "p < 0.002", "Candidates", "Harms"]
    print_table(header, rows)


PARTS = {part.__name__: part for part in (time, memory, agreement, errors)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; by default, all")
    parser.add_argument("--small", action="store_true", help="a third of the people")
    parser.add_argument("--seed", type=int, default=9000)
    parser.add_argument("--seeds", type=int, default=3, help="data sets for `errors`")
    options = parser.parse_args()
    if unknown := set(options.parts) - PARTS.keys():
        parser.error(f"no such part: {', '.join(unknown)}")
    for name in options.parts or PARTS:
        print(f"\n### {name}", flush=True)
        more = [options.seeds] if name == "errors" else []
        with TemporaryDirectory() as scratch:
            people = 10_000 if options.small else 30_000
            PARTS[name](Path(scratch) / name, people, options.seed, *more)
