"""What Dask workers take off the machine that runs the command, in reading files and in a screen.

Local workers share that machine's cores, so its own processor time shows what a cluster would save.
"""

import argparse
import json
import time
from contextlib import closing, nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.commands import REINDICATE, measure, print_table
from benchmarks.screen import cleaned
from reindicate.runners import available_cores
from reindicate.simulation.settings import Settings
from reindicate.simulation.study_folder import simulate
from reindicate.study import StudyFolder, load_study
from reindicate.study.execution import Execution
from reindicate.warehouse import connect
from reindicate.warehouse.inputs import load_inputs
from reindicate_flows.cluster.runner import DaskRunner

SEED = 7003


def reading(folder: StudyFolder, dask: int | str | None) -> list[str]:
    """The second of two readings, by when the workers have started and imported the readers."""
    study = load_study(folder.study_file)
    with closing(DaskRunner(folder, Execution(dask=dask))) if dask else nullcontext() as runner:
        for _ in range(2):
            folder.warehouse.unlink(missing_ok=True)
            wall, processor = time.perf_counter(), time.process_time()
            with connect(folder) as connection:
                load_inputs(connection, study, folder, True, runner)
    return [f"{time.perf_counter() - wall:.1f} s", f"{time.process_time() - processor:.1f} s"]


def screening(folder: StudyFolder, dask: int | str | None) -> str:
    study = load_study(folder.study_file).model_dump(mode="json", exclude_unset=True)
    folder.study_file.write_text(json.dumps(study | {"execution": {"dask": dask}}))
    return f"{measure(*REINDICATE, 'screen', cleaned(folder.root)).seconds:.0f} s"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--small", action="store_true")
    parser.add_argument(
        "--dask",
        default=available_cores(),
        help="a number of local workers, or a scheduler whose workers reach TMPDIR",
    )
    options = parser.parse_args()
    people = 1_000 if options.small else 30_000

    def rows():
        for file_type in ("csv", "gz"):
            with TemporaryDirectory() as scratch:
                settings = Settings(people=people, effects=True, file_type=file_type, seed=SEED)
                folder = simulate(Path(scratch), settings)
                for dask in (None, options.dask):
                    read = reading(folder, dask)
                    screened = screening(folder, dask) if file_type == "csv" else ""
                    yield [file_type, str(dask or "none"), *read, screened]

    header = ["Workers", "Reading", "Its processor time, workers aside", "Whole screen"]
    print_table([f"Files of {people:,} people", *header], rows())


if __name__ == "__main__":
    main()
