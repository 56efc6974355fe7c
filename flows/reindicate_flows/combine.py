"""Combining several databases' results: its steps, in order."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from tempfile import mkdtemp

from reindicate.replication import (
    match_drugs,
    pool_estimates,
    read_databases,
    strictest_fdr,
    write_combined,
)
from reindicate.report import write_report
from reindicate.report.terminal.combined import show_combined
from reindicate.study import Study, StudyFolder
from reindicate_flows import steps
from reindicate_flows.steps import current_display, step


def combine_files(results: Sequence[Path], out: Path, drug_tables: Sequence[Path] = ()) -> None:
    folder = StudyFolder(out.absolute() / "study.yml")
    databases = step("Read results")(read_databases)(results)
    trials, unmatched = step("Match drugs")(match_drugs)(databases, drug_tables)
    frames = step("Pool estimates")(pool_estimates)(trials, strictest_fdr(databases))
    step("Write results")(write_combined)(
        folder, databases, frames | {"unmatched_drugs": unmatched}
    )
    step("Write report")(write_report)(folder)
    show_combined(steps, folder)


def combine(folder: StudyFolder, study: Study) -> None:
    """Combine the files that study.yml names, into its folder `combined`."""
    combined = StudyFolder(folder.root / "combined" / "study.yml")
    combine_files(
        [folder.resolve(path) for path in study.combine.results],
        combined.root,
        [folder.resolve(path) for path in study.knowledge.drugs],
    )

    def keep_report() -> dict[str, Path]:
        kept = Path(mkdtemp(prefix="combined-", dir=folder.private("reports")))
        return {"Report": shutil.copyfile(combined.report, kept / combined.report.name)}

    current_display().link(keep_report)
