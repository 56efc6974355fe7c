"""Runs, and how their aggregates leave the private warehouse."""

from reindicate.warehouse.results.disclosure import disclosed
from reindicate.warehouse.results.export import export_files, spreadsheet_safe
from reindicate.warehouse.results.publish import publish
from reindicate.warehouse.results.reading import open_results
from reindicate.warehouse.results.run import Run, start_run
from reindicate.warehouse.results.store import save_run, with_verdicts

__all__ = [
    "Run",
    "disclosed",
    "export_files",
    "open_results",
    "publish",
    "save_run",
    "spreadsheet_safe",
    "start_run",
    "with_verdicts",
]
