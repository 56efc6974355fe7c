"""What the people held out say of a screen's candidates. It reads published results only."""

import polars as pl

from reindicate.report import formats, holdout
from reindicate.report.terminal import Output
from reindicate.study import StudyFolder
from reindicate.warehouse.results import open_results


def show_confirmations(output: Output, folder: StudyFolder) -> None:
    with open_results(folder) as results:
        rows = results.sql("from latest_confirmations order by holm_p_value, drug_name").pl()
        opening = results.sql("from latest_holdout_openings").pl().row(0, named=True)
        is_simulated = (
            results.sql("select is_simulated from latest_runs where kind = 'confirm'").pl().item()
        )
    table = [
        {
            "Drug": row["drug_name"],
            "Outcome": row["outcome"],
            "In the screen": formats.per_100(row["screen_risk_difference"]),
            "Held out (95% CI)": holdout.effect(row) or "",
            "Holm p": formats.probability(row["holm_p_value"]),
            "Result": holdout.result(row),
            "People for a trial": formats.whole(row["trial_size"]),
        }
        for row in rows.iter_rows(named=True)
    ]
    output.show("Risk difference per 100 people", pl.DataFrame(table))
    output.tell(f"Candidates: {rows.height}. Confirmed: {rows['is_confirmed'].sum()}.")
    for line in holdout.warnings(opening):
        output.warn(line)
    if is_simulated:
        output.tell("These claims are simulated.")
    output.tell(f"Report: {folder.report}")
