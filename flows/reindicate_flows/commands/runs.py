"""Commands that list and remove a study's runs."""

from cyclopts import App

from reindicate_flows.commands import STUDY_FILE, StudyPath, app, read_study

group = App(name="runs", help="List the stored runs, or remove one.")
app.command(group)


@group.default
def runs(study: StudyPath = STUDY_FILE, /) -> None:
    from reindicate.report.terminal.runs import runs_table
    from reindicate.study import StudyFolder
    from reindicate.warehouse.results.history import list_runs
    from reindicate_flows.steps import show

    show("Runs", runs_table(list_runs(StudyFolder.of(study))))


@group.command
def remove(run_id: str, study: StudyPath = STUDY_FILE, /) -> None:
    """Delete a run from the warehouse, results.duckdb, the report and PostgreSQL.

    Args:
        run_id: As `reindicate runs` lists it.
    """
    folder, settings = read_study(study)

    from reindicate_flows.history import remove_run
    from reindicate_flows.launch import redacting_errors

    redacting_errors(lambda: remove_run(folder, settings, run_id), folder)
    print(f"Removed run {run_id}. Files that you exported or copied are yours to delete.")
