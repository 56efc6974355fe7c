"""How long each command takes on a small study and on a large one."""

import argparse
import json
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from benchmarks.commands import REINDICATE, measure, print_table
from reindicate.simulation.settings import Settings
from reindicate.simulation.study_folder import RECORD, simulate
from reindicate.study import StudyFolder, load_study
from reindicate.warehouse import refresh_cohorts
from reindicate.warehouse.results.history import list_runs
from reindicate.warehouse.results.marts import build_marts

SEED = 7002
# People, drugs, and the databases that are combined.
SIZES = [(6_000, 12, 2), (40_000, 120, 10)]
SMALL_SIZES = [(1_500, 8, 2), (6_000, 12, 3)]


def held_out_study(root: Path, people: int, drugs: int) -> StudyFolder:
    folder = simulate(root, Settings(people=people, drugs=drugs, effects=True, seed=SEED))
    study = load_study(folder.study_file).model_dump(mode="json", exclude_unset=True)
    study["design"] = study.get("design", {}) | {"holdout": 0.3}
    folder.study_file.write_text(json.dumps(study))
    # With this file, `validate --study` would also work out the truth, which real claims lack.
    (root / RECORD).unlink()
    return folder


def other_databases(folder: StudyFolder, count: int) -> list[Path]:
    """The study's results, changed just enough for `combine` to take them for different ones."""
    copies = [folder.root.with_name(f"database {number}.duckdb") for number in range(count)]
    for number, copy in enumerate(copies):
        with duckdb.connect(shutil.copyfile(folder.results, copy)) as results:
            for table in ("runs", "effect_estimates"):
                results.execute(f"update {table} set database = ?", [copy.stem])
            results.execute(
                "update effect_estimates "
                "set n_users = n_users + $n, risk_ratio = risk_ratio + $n / 1000",
                {"n": number},
            )
    return copies


def compile_models(root: Path) -> None:
    """Once per installation each selection of models runs through dbt, which is not timed here."""
    folder = StudyFolder.of(root)
    folder.study_file.write_text("name: empty")
    study = load_study(folder.study_file)
    refresh_cohorts(folder, study)
    for kind in ("screen", "report_card", "confirm"):
        build_marts(folder, study, [kind])


def time_commands(scratch: Path, people: int, drugs: int, n_databases: int) -> dict[str, str]:
    folder, cells = held_out_study(scratch / "study", people, drugs), {}

    def timed(name, *arguments):
        taken = measure(*REINDICATE, *arguments, cwd=folder.root)
        cells[name] = f"{taken.seconds:.1f} s, {taken.peak_gb:.1f} GB"
        return taken

    timed("`--help`", "--help")
    timed("`screen --dry-run`, from raw CSV", "screen", "--dry-run")
    timed("`screen --dry-run`, again", "screen", "--dry-run")
    timed("`screen`, after the dry run", "screen")
    timed("`screen`, unchanged", "screen")
    timed("`report`", "report")
    timed("`rank`", "rank", "--outcome=heart failure")
    timed("`runs`", "runs")
    timed("`runs remove`", "runs", "remove", list_runs(folder)["run_id"][0])
    timed("`combine`", "combine", *other_databases(folder, n_databases), "--out=combined")
    timed("`validate --study`", "validate", "--study=study.yml")
    if "Test candidates" not in timed("`confirm`", "confirm").steps:
        cells["`confirm`"] += " (no candidate to test)"
    return cells


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--small", action="store_true")
    sizes = SMALL_SIZES if parser.parse_args().small else SIZES
    with TemporaryDirectory() as scratch:
        compile_models(Path(scratch))
    columns = []
    for size in sizes:
        with TemporaryDirectory() as scratch:
            columns.append(time_commands(Path(scratch), *size))
    print_table(
        ["Command", *("{:,} people, {} drugs, {} databases".format(*size) for size in sizes)],
        ([name, *(cells[name] for cells in columns)] for name in columns[0]),
    )


if __name__ == "__main__":
    main()
