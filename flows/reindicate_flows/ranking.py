"""What a screen found, in words. It reads published results only, so small counts stay hidden."""

from typing import Any

import polars as pl

from reindicate.report.verdict import STATUSES
from reindicate.study import Study, StudyFolder
from reindicate.warehouse.results import open_results
from reindicate_flows.steps import draw, show, tell, warn
from reindicate_flows.summaries import HIDDEN, attrition_table, why_no_trials

# Every candidate is listed; other trials fill the tables up to about this many rows in all.
LISTED_TRIALS = 40
MIN_PER_OUTCOME = 3
TRIAL_KEY = ["level", "drug_id", "outcome", "comparator"]
TOO_SMALL = {"too_few_events", "too_few_people"}
CHALLENGES = {
    "held": "candidate, held when challenged",
    "failed": "candidate, failed a challenge",
}


def show_ranking(folder: StudyFolder, study: Study, beside: pl.DataFrame | None = None) -> None:
    """`beside` has the columns of `TRIAL_KEY`, and others to show on each trial's row."""
    with open_results(folder) as results:
        trials = results.sql(
            """
            from latest_effect_estimates where is_primary
            order by not is_candidate, status <> 'ok', if(is_candidate, q_value, 0),
                if(status = 'ok', risk_difference, 0), n_users desc, drug_name
            """
        ).pl()
        attrition = results.sql("from latest_attrition").pl()
        [(is_simulated,)] = results.sql(
            "select is_simulated from latest_runs where kind = 'screen'"
        ).fetchall()
    if trials.is_empty():
        show("Attrition", attrition_table(attrition))
        tell(why_no_trials(attrition, study))
    else:
        _show_outcomes(trials, study, beside)
        draw("Forest plot", lambda: _forest(trials))
        for line in _conclusions(trials, study):
            tell(line)
    if study.design.protocol == "liu2021":
        warn("liu2021 is a reproduction: its design looks into the future, which biases it.")
    if is_simulated:
        tell("These claims are simulated.")
    tell(f"Results: {folder.results}")
    tell(f"Report: {folder.report}")


def _show_outcomes(trials: pl.DataFrame, study: Study, beside: pl.DataFrame | None) -> None:
    per_outcome = max(MIN_PER_OUTCOME, LISTED_TRIALS // len(study.outcomes))
    for outcome in study.outcomes:
        ranked = trials.filter(outcome=outcome.name)
        listed = ranked.head(max(per_outcome, int(ranked["is_candidate"].sum())))
        title = f"{outcome.name}: risk difference at day {study.design.follow_up_days:,}"
        if listed.height < ranked.height:
            title += f" (first {listed.height} of {ranked.height} trials)"
        table = pl.DataFrame([_row(trial, study) for trial in listed.iter_rows(named=True)])
        if beside is not None:
            matched = listed.select(TRIAL_KEY).join(
                beside, TRIAL_KEY, "left", maintain_order="left"
            )
            table = table.hstack(matched.drop(TRIAL_KEY))
        show(title, table)


def _row(trial: dict[str, Any], study: Study) -> dict[str, str]:
    def figure(template: str, *columns: str) -> str:
        values = [trial[column] for column in columns]
        # An estimate that failed its diagnostics would only mislead.
        return "" if trial["status"] != "ok" or None in values else template.format(*values)

    return {
        "Drug": trial["drug_name"] + ("" if trial["level"] != "class" else " (class)"),
        "Users": HIDDEN if trial["n_users"] is None else f"{trial['n_users']:,}",
        "Difference": figure("{:+.1%}", "risk_difference"),
        "95% interval": figure("{:+.1%} to {:+.1%}", "ci_lower", "ci_upper"),
        "HR": figure("{:.2f}", "hazard_ratio"),
        "q": figure("{:.3f}", "q_value").replace("0.000", "<0.001"),
        "Verdict": _verdict(trial, study),
    }


def _verdict(trial: dict[str, Any], study: Study) -> str:
    if trial["is_candidate"]:
        return CHALLENGES.get(trial["challenge"], "candidate")
    if trial["status"] != "ok":
        return str(trial["status"]).replace("_", " ")
    if trial["q_value"] is None or trial["risk_difference"] is None:
        return HIDDEN
    is_harm = trial["q_value"] < study.analysis.fdr and trial["risk_difference"] > 0
    return "possible harm" if is_harm else "no clear effect"


def _conclusions(trials: pl.DataFrame, study: Study) -> list[str]:
    failures = trials.filter(pl.col("status") != "ok")["status"]
    n_ok, n_too_small = trials.height - len(failures), int(failures.is_in(TOO_SMALL).sum())
    lines = [
        f"Trials: {trials.height}. Passed their diagnostics: {n_ok}. Candidates at a "
        f"{study.analysis.fdr * 100:g}% false discovery rate: {trials['is_candidate'].sum()}."
    ]
    for status, n_trials in failures.sort().value_counts(sort=True).rows():
        lines.append(f"  {n_trials} {status.replace('_', ' ')}: {STATUSES.get(status, '')}")
        if status == "no_comparators":
            causes = trials.filter(status=status)["status_detail"].drop_nulls().sort()
            lines += [f"    in {n}, {cause}" for cause, n in causes.value_counts(sort=True).rows()]
    if n_too_small > n_ok:
        lines.append(
            f"Trials too small to say whether a drug helps or harms: {n_too_small} of "
            f"{trials.height}."
        )
    if trials["is_calibrated"].any():
        lines.append("q allows for the bias that negative controls show; the intervals do not.")
    if trials["is_candidate"].any():
        if not trials.filter("is_candidate")["is_calibrated"].all():
            lines.append("Too few negative controls could be estimated to measure hidden bias.")
        lines.append("Candidates are hypotheses for trials, not clinical advice.")
    return lines


def _forest(trials: pl.DataFrame) -> str:
    from reindicate.report import forest_image

    return forest_image(trials)
