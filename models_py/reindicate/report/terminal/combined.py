"""What replicated across databases."""

import polars as pl

from reindicate.report import formats
from reindicate.report.published import Published
from reindicate.report.sections.combined import cautions
from reindicate.report.terminal import Output
from reindicate.report.verdict import Verdict
from reindicate.study import StudyFolder
from reindicate.warehouse.results import open_results

# Every finding is listed; other drugs fill the table up to this many rows.
LISTED_ROWS = 20
MAX_NAMES = 10


def show_combined(output: Output, folder: StudyFolder) -> None:
    with open_results(folder) as results:
        published = Published.read(results)
        rows = published.rows("combined_estimates", "q_value", "drug_name")
        unmatched = published.grouped("unmatched_drugs", ("database",), "drug_name")
    run = published.runs["combine"]
    findings = sorted((row for row in rows if row["direction"]), key=lambda r: Verdict.of(r).rank)
    others = [row for row in rows if not row["direction"]][: max(LISTED_ROWS - len(findings), 0)]
    if rows:
        title = f"Pooled over {run['database']}"
        output.show(title, pl.DataFrame([_row(row) for row in findings + others]))
    n_candidates = sum(row["verdict"] == "candidate" for row in rows)
    output.tell(f"Pairs of a drug and an outcome: {len(rows):,}. Candidates: {n_candidates:,}.")
    for (database,), drugs in unmatched.items():
        names = ", ".join(drug["drug_name"] for drug in drugs[:MAX_NAMES])
        more = f" and {len(drugs) - MAX_NAMES:,} more" * (len(drugs) > MAX_NAMES)
        output.tell(f"Not matched, from {database}: {names}{more} (see unmatched_drugs).")
    for warning in cautions(run, rows):
        output.warn(warning)
    if run["is_simulated"]:
        output.tell("Some or all of these claims are simulated.")
    output.tell(f"Results: {folder.results}")
    output.tell(f"Report: {folder.report}")


def _row(row: formats.Row) -> dict[str, str]:
    return {
        "Drug": row["drug_name"],
        "Outcome": row["outcome"],
        "Replicates in": f"{row['n_replicating'] or 0} of {row['n_databases']}",
        "Common RR": formats.ratio(row, "common_risk_ratio", "common_"),
        "q": formats.probability(row["q_value"]),
        "Random effects": formats.ratio(row, "risk_ratio", "rr_"),
        "Verdict": formats.label(row["verdict"]),
    }
