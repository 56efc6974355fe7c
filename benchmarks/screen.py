"""A whole screen from simulated CSV: by size, shape and interface, beside floors and peers."""

import argparse
import os
import shutil
import signal
import socket
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.cohorts import plain_load
from benchmarks.commands import REINDICATE, measure, print_table
from reindicate.study import StudyFolder, load_study
from reindicate.warehouse import connect, write_dbt_project

# Used for nothing but benchmarks, so that no setting was tuned on it.
SEED = 9001
STEPS = ("Refresh cohorts", "Load cohorts", "Train propensity model", "Estimate effects")
REDRAWS = 50
IN_PYTHON = """
import sys
from reindicate.study import StudyFolder, load_study
from reindicate_flows.screen import screen
folder = StudyFolder.of(sys.argv[1])
screen(folder, load_study(folder.study_file))
"""


class Bench:
    def __init__(self, scratch: Path, scale: float, other_command: Path | None):
        self.scratch, self.scale, self.other_command = scratch, scale, other_command
        self.root = self.simulate("base", 30_000)
        # The first screen after an installation also runs dbt and compiles Python files.
        self.first = self.screen(self.root)
        self.base = self.screen(self.root)

    def simulate(self, name, people, *options):
        root = self.scratch / name
        sizes = [f"--people={round(people * self.scale)}", f"--seed={SEED}", "--effects"]
        measure(*REINDICATE, "simulate", root, *sizes, *options)
        return root

    def screen(self, root, command=REINDICATE, **options):
        return measure(*command, "screen", cleaned(root) / "study.yml", **options)

    def row(self, name, root, measurement):
        with connect(StudyFolder.of(root), read_only=True) as connection:
            [[n_rows, n_drugs]] = connection.sql(
                "select count(*), count(distinct exposure_id) from cohorts.index_dates"
            ).fetchall()
        steps = [measurement.steps[step] for step in STEPS]
        return [
            name,
            f"{n_drugs}",
            f"{n_rows:,}",
            f"**{measurement.seconds:.0f} s**, {measurement.peak_gb:.1f} GB",
            f"{measurement.seconds / self.base.seconds:.1f}",
            *(f"{seconds:.1f} s, {gb:.1f} GB" for seconds, gb in steps),
            f"{measurement.seconds - sum(seconds for seconds, _ in steps):.1f} s",
        ]

    def table(self, cases):
        def rows():
            yield self.row("30,000 people", self.root, self.base)
            for name, people, *options in cases:
                root = self.simulate("case", people, *options)
                yield self.row(name, root, self.screen(root))
                shutil.rmtree(root)

        print_table(
            ["Claims", "Drugs", "Index dates", "Screen", "Ratio", *STEPS, "The rest"], rows()
        )


def cleaned(root):
    """As it was before its first screen."""
    for name in ("warehouse.duckdb", "results.duckdb"):
        (root / name).unlink(missing_ok=True)
    for name in (".reindicate", "target"):
        shutil.rmtree(root / name, ignore_errors=True)
    return root


def sizes(bench):
    bench.table([("3,000 people", 3_000), ("300,000 people", 300_000)])


def full_scale(bench):
    bench.table([("1.2 million people", 1_200_000, "--drugs=56")])


def cohort_first(bench):
    """The same number with the disease, in a database ten times the size."""
    bench.table([("30,000 with the disease, among 300,000", 300_000, "--disease-share=0.1")])


def beside(bench):
    """Another installation's screen of the same files."""
    other = [bench.other_command]
    # As ours has, it first fills its caches.
    bench.screen(bench.root, other)

    def rows():
        for people, *options in (30_000,), (300_000,), (1_200_000, "--drugs=56"):
            root = bench.simulate("case", people, *options)
            ours, theirs = bench.screen(root), bench.screen(root, other)
            yield [
                f"{round(people * bench.scale):,}",
                *(f"{each.seconds:.1f} s, {each.peak_gb:.2f} GB" for each in (ours, theirs)),
                f"{theirs.seconds / ours.seconds:.2f}",
                f"{ours.peak_gb / theirs.peak_gb:.2f}",
                *(f"{ours.steps[s][0]:.1f} s against {theirs.steps[s][0]:.1f}" for s in STEPS),
            ]
            shutil.rmtree(root)

    print_table(["People", "Ours", "Beside", "Times as fast", "Share of memory", *STEPS], rows())


def shapes(bench):
    bench.table(
        [
            ("500 drugs", 30_000, "--drugs=500"),
            ("50 outcomes", 30_000, "--outcomes=50"),
            ("5,000 rare codes", 30_000, "--rare-codes=5000"),
            ("30 people with thousands of visits", 30_000, "--frequent-visitors=30"),
        ]
    )


def interfaces(bench):
    def rows():
        yield "`reindicate screen`, the first of this benchmark", bench.first
        yield "`reindicate screen`", bench.base
        yield "Python", measure(sys.executable, "-c", IN_PYTHON, cleaned(bench.root))
        write_dbt_project(bench.root)
        dbt = Path(sys.executable).with_name("dbt")
        yield "`dbt run` (every model, no estimates)", measure(dbt, "run", cwd=cleaned(bench.root))
        yield "Recorded by a Prefect server", _under_prefect(bench)

    print_table(
        ["Interface", "Seconds", "Peak GB"],
        ([name, f"{each.seconds:.0f}", f"{each.peak_gb:.1f}"] for name, each in rows()),
    )


def _under_prefect(bench):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    command = [*REINDICATE, "serve", bench.root / "study.yml", f"--port={port}"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            next(line for line in server.stdout if "Ctrl-C" in line)
            address = {"PREFECT_API_URL": f"http://127.0.0.1:{port}/api"}
            return bench.screen(bench.root, env=os.environ | address)
        finally:
            server.send_signal(signal.SIGINT)
            server.communicate()


def peers(bench):
    from benchmarks import peers
    from reindicate.protocols.trials.loading import load_cohorts
    from reindicate.study import parse_study

    folder, base = StudyFolder.of(bench.root), bench.base
    with connect(folder, read_only=True) as connection:
        with_refills = parse_study({"name": "peer", "analysis": {"propensity": "lstm_per_drug"}})
        cohorts = load_cohorts(connection, with_refills)
    arithmetic = peers.network_operations(cohorts) / peers.matrix_rate()
    logistic, unbalanced = peers.logistic_against_causallib(cohorts, load_study(folder.study_file))
    one_fit = peers.papers_fit(cohorts)
    comparisons = [
        (
            "Refresh cohorts",
            base.steps[STEPS[0]][0],
            "Floor: DuckDB loads the files",
            peers.seconds(lambda: plain_load(bench.root))[0],
        ),
        ("Train", base.steps[STEPS[2]][0], "Floor: its arithmetic at the matrix rate", arithmetic),
        ("Whole screen", base.seconds, "One fit of the paper's recipe, dense and padded", one_fit),
        (
            "Whole screen",
            base.seconds,
            f"That fit times {REDRAWS} for each drug (not run)",
            one_fit * REDRAWS * len(cohorts.exposures),
        ),
        (
            f"`logistic` weights, {unbalanced[0]:.1f} unbalanced",
            logistic[0],
            f"causallib with scikit-learn, {unbalanced[1]:.1f} unbalanced",
            logistic[1],
        ),
    ]
    print_table(
        ["Ours", "Seconds", "Beside", "Seconds", "Ours / that"],
        (
            [ours, f"{own:.1f}", other, f"{theirs:,.1f}", f"{own / theirs:.2g}"]
            for ours, own, other, theirs in comparisons
        ),
    )


PARTS = {
    part.__name__: part for part in (sizes, cohort_first, shapes, peers, interfaces, full_scale)
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}")
    parser.add_argument("--small", action="store_true", help="a twentieth of the people")
    parser.add_argument(
        "--beside",
        type=Path,
        metavar="COMMAND",
        help="another installation's `reindicate`, to compare with; other parts run only if named",
    )
    arguments = parser.parse_args()
    names = arguments.parts or ([] if arguments.beside else PARTS)
    parts = [PARTS[name] for name in names] + [beside] * bool(arguments.beside)
    with TemporaryDirectory() as scratch:
        bench = Bench(Path(scratch), 0.05 if arguments.small else 1, arguments.beside)
        for part in parts:
            part(bench)


if __name__ == "__main__":
    main()
