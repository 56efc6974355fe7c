"""The report card: its steps, in order."""

import polars as pl

from reindicate.report.grades import change, found, plain_words, share
from reindicate.study import Study, StudyFolder
from reindicate.validation import report_card as grading
from reindicate_flows.cluster import work_runner
from reindicate_flows.publishing import check_destinations, publish_run, recorded_run
from reindicate_flows.refresh import prepare_cohorts
from reindicate_flows.screen import NEEDED_SECTIONS, cohorts_of, trained_models
from reindicate_flows.steps import progress, show, step, tell


def report_card(folder: StudyFolder, study: Study) -> None:
    """Grade the screen on the study's own cohorts. The screen's estimates are left as they are."""
    study.require(*NEEDED_SECTIONS, command="validate --study")
    grading.require_gradable(study)
    check_destinations(study)
    with recorded_run(folder, study, "report_card") as run:
        prepare_cohorts(run)
        cohorts = cohorts_of(run)
        frames = step("Plant effects")(grading.report_card)(
            cohorts, trained_models(cohorts, run), study, progress, work_runner()
        )
        publish_run(run, frames)
        card, controls = (
            frames[name].to_dicts() for name in ("report_card", "report_card_controls")
        )
        rows = [
            {
                "Outcome": row["outcome"],
                "Planted risk": change(row["planted_risk_ratio"]),
                "Users": row["users"],
                "Drugs found": found(row),
                "Coverage": share(row["coverage"]),
            }
            for row in card
        ]
        if rows:
            show("Report card", pl.DataFrame(rows))
        for line in plain_words(card, controls):
            tell(line)
        tell(f"Report: {folder.report}")
