"""Raw CSV to cohorts, against DuckDB merely loading the same files, at two sizes.

    python -m benchmarks.cohorts [--small]

The claims are simulated. Each figure is from a process of its own. dbt's fixed cost is the same
build on 100 people. Both builds run under one memory limit, which the larger spills to keep.
"""

import argparse
import multiprocessing
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

import duckdb

MEMORY_LIMIT_GB = 2


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_gb: float
    result: object


def write_claims(root, people):
    from reindicate.simulation.settings import Settings
    from reindicate.simulation.study_folder import simulate

    simulate(root, Settings(people=people))


def plain_load(root):
    """One table for each kind of file, with DuckDB's defaults."""
    claims = root / "claims"
    patterns = [*claims.glob("*.csv"), *(path / "*.csv" for path in claims.glob("*/"))]
    with duckdb.connect(root / "plain.duckdb") as connection:
        n_rows = sum(
            connection.execute(f"create table t{number} as from '{pattern}'").fetchall()[0][0]
            for number, pattern in enumerate(patterns)
        )
    (root / "plain.duckdb").unlink()
    return n_rows


def build(root, models):
    from reindicate.study import StudyFolder, load_study
    from reindicate.warehouse import run_dbt

    folder = StudyFolder.of(root)
    study = load_study(folder.study_file)
    source = study.source.model_copy(update={"memory_limit_gb": MEMORY_LIMIT_GB})
    folder.warehouse.unlink(missing_ok=True)
    run_dbt(folder, models, study=study.model_copy(update={"source": source}), read_claims=True)


def timed(work, *arguments):
    start, cpu_start = time.perf_counter(), time.process_time()
    result = work(*arguments)
    peak_gb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    return Cost(time.perf_counter() - start, time.process_time() - cpu_start, peak_gb, result)


def alone(work, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(timed, work, *arguments).result()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--small", action="store_true", help="1,000 people instead of 30,000")
    people = 1_000 if parser.parse_args().small else 30_000
    stages = {"OMOP tables": ["+omop", "+quality"], "cohorts": ["tag:cohort_build"]}
    with tempfile.TemporaryDirectory() as scratch:
        roots = {size: Path(scratch, str(size)) for size in (100, people, 10 * people)}
        for size, root in roots.items():
            alone(write_claims, root, size)
        # The first build also fills dbt's parse cache.
        alone(build, roots[100], stages["cohorts"])
        fixed = {stage: alone(build, roots[100], models) for stage, models in stages.items()}
        print(
            "| People | Rows | CSV to | Load (s) | Build (s) | Fixed (s) | Ratio | CPU | Peak GB |"
        )
        print("| --- " * 9 + "|")
        whole = []
        for size in (people, 10 * people):
            load = alone(plain_load, roots[size])
            for stage in stages if size == people else ["cohorts"]:
                cost = alone(build, roots[size], stages[stage])
                ratio = (cost.seconds - fixed[stage].seconds) / load.seconds
                cpu_ratio = (cost.cpu_seconds - fixed[stage].cpu_seconds) / load.cpu_seconds
                print(
                    f"| {size:,} | {load.result:,} | {stage} | {load.seconds:.1f} "
                    f"| {cost.seconds:.1f} | {fixed[stage].seconds:.1f} | {ratio:.1f} "
                    f"| {cpu_ratio:.1f} | {cost.peak_gb:.2f} |",
                    flush=True,
                )
            whole.append(cost)
    print("\nRatio is (build - fixed) / load; CPU is the same ratio in processor time.")
    print(
        f"Ten times the people took {whole[1].seconds / whole[0].seconds:.1f} times as long "
        f"({whole[1].cpu_seconds / whole[0].cpu_seconds:.1f} in processor time), "
        f"with memory_limit_gb: {MEMORY_LIMIT_GB}."
    )


if __name__ == "__main__":
    main()
