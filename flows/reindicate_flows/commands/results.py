"""Commands that read published results."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Parameter, validators

from reindicate.atomic import make_folder
from reindicate.errors import ReindicateError
from reindicate_flows.commands import STUDY_FILE, StudyPath, app

if TYPE_CHECKING:
    from reindicate.study import StudyFolder


@app.command
def report(
    study: StudyPath = STUDY_FILE,
    /,
    *,
    out: Path | None = None,
    manuscript: Path | None = None,
    run: str | None = None,
) -> None:
    """Write report.html from results.duckdb.

    Args:
        out: The file to write. By default, report.html (or report-RUN.html) beside the study.
        manuscript: A folder in which to also write the methods, tables (CSV) and figures (SVG).
        run: The run_id to report on. By default, the newest run of each kind.
    """
    from reindicate.report import write_manuscript_files, write_report

    folder = _meeting_present_settings(study)
    if run and not out:
        out = folder.root / f"report-{run}.html"
    if out:
        _refuse_to_overwrite(out)
    written = [write_report(folder, out, run)]
    if manuscript:
        make_folder(manuscript)
        written += write_manuscript_files(folder, manuscript, run)
    for path in written:
        print(f"Wrote {path}")


@app.command
def rank(
    study: StudyPath = STUDY_FILE,
    /,
    *,
    drug: str | None = None,
    outcome: str | None = None,
    top: Annotated[int, Parameter(validator=validators.Number(gte=1))] = 20,
) -> None:
    """Rank the latest screen's outcomes for a drug, or its drugs for an outcome.

    Args:
        drug: Its name, or a part of it.
        outcome: Its name, or a part of it.
        top: How many to list.
    """
    if (drug is None) == (outcome is None):
        raise ReindicateError("rank: give either --drug or --outcome")
    from reindicate.report.terminal.pairs import show_ranked_for
    from reindicate.warehouse.results import open_results
    from reindicate_flows import steps

    with open_results(_meeting_present_settings(study)) as results:
        subject: Literal["drug_name", "outcome"] = "outcome" if drug is None else "drug_name"
        show_ranked_for(steps, results, subject, drug or outcome or "", top)


@app.command
def export(
    study: StudyPath = STUDY_FILE,
    /,
    *,
    format: Literal["csv", "parquet"] = "csv",
    out: Path | None = None,
    run: str = "latest",
    postgres: bool = False,
) -> None:
    """Write the published tables as CSV or Parquet, or send them to PostgreSQL.

    Args:
        out: The folder to write to. By default, export beside the study.
        run: A run_id, all, or latest (the newest run of each kind).
        postgres: Send every run to publish.postgres instead.
    """
    from reindicate.study import load_study
    from reindicate.warehouse.results import export_files
    from reindicate.warehouse.results.postgres import publish_postgres

    folder = _meeting_present_settings(study)
    if not postgres:
        out = out or folder.root / "export"
        files = export_files(folder, out, format, run)
        print(f"Wrote {len(files)} tables to {out}")
    elif target := load_study(folder.study_file).publish.postgres:
        publish_postgres(folder, target)
        print(f"PostgreSQL schema {target.schema_name!r} is up to date")
    else:
        raise ReindicateError(f"{folder.study_file}: has no publish.postgres; add its schema_name")


@app.command
def combine(results: list[Path], /, *, out: Path, drugs: tuple[Path, ...] = ()) -> None:
    """Pool the screens of several databases, and find what replicates.

    Args:
        results: The results.duckdb of each database, or the folder that holds it.
        out: The folder for the combined results.duckdb and report.html.
        drugs: A table of drugs and their synonyms, where databases name a drug differently.
    """
    from reindicate_flows.combine import combine_files

    combine_files(results, out, drugs)


def _refuse_to_overwrite(out: Path) -> None:
    """A report may replace a web page, but not the study, its results or its data."""
    if out.is_dir():
        raise ReindicateError(f"{out}: is a folder; name a file, such as {out / 'report.html'}")
    if out.is_file() and out.suffix.lower() not in (".html", ".htm"):
        with out.open("rb") as file:
            if file.read(14).lower() not in (b"", b"<!doctype html"):
                raise ReindicateError(f"{out}: exists and is no report; choose another name")


def _meeting_present_settings(study: Path) -> "StudyFolder":
    """The study's folder, whose results may have been sent there without a study file."""
    from reindicate.study import StudyFolder, load_study
    from reindicate_flows.history import apply_present_settings
    from reindicate_flows.launch import redacting_errors

    folder = StudyFolder.of(study)
    if folder.study_file.is_file() and folder.study_file != folder.results:
        settings = load_study(folder.study_file)
        redacting_errors(lambda: apply_present_settings(folder, settings), folder)
    return folder
