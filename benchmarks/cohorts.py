"""Raw CSV to cohorts, against DuckDB merely loading the same files, at two sizes.

    python -m benchmarks.cohorts [--small]

The claims are simulated. Each figure is from a process of its own, and the fixed cost is the same
build on 100 people. The larger size is built again under a memory limit that it must spill to keep,
and the benchmark fails if it does not keep it.
"""

import argparse
import multiprocessing
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

import duckdb

from benchmarks.commands import print_table

MEMORY_LIMIT_GB = 1
# What docs/operating.md allows for Python, beside the limit.
PYTHON_GB = 0.5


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
        connection.execute("set enable_progress_bar = false")
        n_rows = sum(
            connection.execute(f"create table t{number} as from '{pattern}'").fetchall()[0][0]
            for number, pattern in enumerate(patterns)
        )
    (root / "plain.duckdb").unlink()
    return n_rows


def build(root, memory_limit_gb=None):
    from reindicate.study import StudyFolder, load_study
    from reindicate.warehouse import refresh_cohorts

    folder = StudyFolder.of(root)
    study = load_study(folder.study_file)
    source = study.source.model_copy(update={"memory_limit_gb": memory_limit_gb})
    folder.warehouse.unlink(missing_ok=True)
    refresh_cohorts(folder, study.model_copy(update={"source": source}))


def timed(work, *arguments):
    start, cpu_start = time.perf_counter(), time.process_time()
    result = work(*arguments)
    peak_gb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    return Cost(time.perf_counter() - start, time.process_time() - cpu_start, peak_gb, result)


def alone(work, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(timed, work, *arguments).result()


def row(people, limit, load, cost, fixed):
    return [
        f"{people:,}",
        f"{load.result:,}",
        limit,
        *(f"{each.seconds:.1f}" for each in (load, cost, fixed)),
        f"{(cost.seconds - fixed.seconds) / load.seconds:.1f}",
        f"{(cost.cpu_seconds - fixed.cpu_seconds) / load.cpu_seconds:.1f}",
        f"{cost.peak_gb:.2f}",
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--small", action="store_true", help="1,000 people instead of 30,000")
    is_small = parser.parse_args().small
    sizes = (1_000, 10_000) if is_small else (30_000, 300_000)
    with tempfile.TemporaryDirectory() as scratch:
        roots = {size: Path(scratch, str(size)) for size in (100, *sizes)}
        for size, root in roots.items():
            alone(write_claims, root, size)
        # The first build of an installation also compiles the models.
        alone(build, roots[100])
        fixed = alone(build, roots[100])
        rows = []
        for size in sizes:
            load, unlimited = alone(plain_load, roots[size]), alone(build, roots[size])
            rows.append(row(size, "default", load, unlimited, fixed))
        limited = alone(build, roots[size], MEMORY_LIMIT_GB)
        rows.append(row(size, f"{MEMORY_LIMIT_GB} GB", load, limited, fixed))
    header = ["People", "Rows", "Limit", "Load (s)", "Build (s)", "Fixed (s)", "Ratio", "CPU"]
    print_table([*header, "Peak GB"], rows)
    print("\nRatio is (build - fixed) / load; CPU is the same ratio in processor time.")
    allowed_gb = MEMORY_LIMIT_GB + PYTHON_GB
    if limited.peak_gb > allowed_gb:
        sys.exit(f"The build took {limited.peak_gb:.2f} GB, where {allowed_gb} GB is allowed.")
    if unlimited.peak_gb <= allowed_gb:
        print(f"These claims need under {allowed_gb} GB anyway, so the limit was not tested.")
        sys.exit(not is_small)


if __name__ == "__main__":
    main()
