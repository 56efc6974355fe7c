"""Time to write report.html, its size, and how soon it can be used, for 40 and 500 trials.

A simulated screen of 40 drugs is run once; its trials are then repeated under other names.
"""

import argparse
import shutil
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
from playwright.sync_api import Browser

from benchmarks.chromium import chromium
from reindicate.report import write_report
from reindicate.simulation.settings import Settings
from reindicate.simulation.study_folder import simulate
from reindicate.study import StudyFolder
from reindicate.warehouse.results.reading import result_tables

N_DRUGS = 40
REPEATS = 3


def repeated(screened: StudyFolder, root: Path, n_trials: int) -> StudyFolder:
    root.mkdir()
    folder = StudyFolder.of(root)
    shutil.copyfile(screened.results, folder.results)
    with duckdb.connect(folder.results) as connection:
        connection.execute(
            """
            create temporary table copies as
            select drug_id, copy from effect_estimates, range(1, $n) as numbers (copy)
            order by copy, drug_id limit $n - (select count(*) from effect_estimates)
            """,
            {"n": n_trials},
        )
        for name, table in result_tables(connection).items():
            if {"drug_id", "drug_name"} <= table.types.keys():
                connection.execute(
                    f"""
                    insert into {name}
                    select own.* replace (
                        drug_id || '-' || copy as drug_id, drug_name || ' ' || copy as drug_name
                    )
                    from {name} as own inner join copies using (drug_id)
                    """
                )
    return folder


def measure(folder: StudyFolder, browser: Browser) -> tuple[float, float, float]:
    """Seconds to write, to load with the first figure drawn and a search done, to open a drug."""
    start = time.perf_counter()
    write_report(folder)
    written = time.perf_counter() - start
    with browser.new_context(viewport={"width": 1280, "height": 1600}) as context:
        page = context.new_page()
        start = time.perf_counter()
        page.goto(folder.report.as_uri())
        page.wait_for_selector("#answer .plot .point", state="attached")
        page.fill("#trials input", "belorvex")
        page.wait_for_selector("#trials output:has-text(' of ')")
        usable = time.perf_counter() - start
        start = time.perf_counter()
        page.click("#trials tr:not([hidden]) a >> nth=0")
        page.wait_for_selector("#panel .plot .point", state="attached")
        return written, usable, time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--small", action="store_true")
    is_small = parser.parse_args().small
    with TemporaryDirectory() as scratch:
        settings = Settings(people=1500 if is_small else 10_000, drugs=N_DRUGS, effects=True)
        screened = simulate(Path(scratch) / "screen", settings)
        command = [sys.executable, "-m", "reindicate_flows", "screen", screened.study_file]
        subprocess.run(command, check=True, capture_output=True)
        print("| Trials | Write (s) | Size (MB) | Usable (s) | Open a drug (s) |")
        print("| ---: | ---: | ---: | ---: | ---: |")
        with chromium() as browser:
            for n_trials in (N_DRUGS, 60 if is_small else 500):
                folder = repeated(screened, Path(scratch) / str(n_trials), n_trials)
                runs = [measure(folder, browser) for _ in range(1 if is_small else REPEATS)]
                written, usable, opened = (sorted(s)[len(s) // 2] for s in zip(*runs, strict=True))
                size = folder.report.stat().st_size / 1e6
                print(f"| {n_trials} | {written:.2f} | {size:.1f} | {usable:.2f} | {opened:.2f} |")


if __name__ == "__main__":
    main()
