"""What a screen found. It reads published results only, so small counts stay hidden."""

import polars as pl

from reindicate.report.forest_image import forest_image
from reindicate.report.formats import HEADLINE_EXPLAINED, Row, headline, label
from reindicate.report.terminal import Output
from reindicate.report.terminal.cohorts import HIDDEN, attrition_table, why_no_trials
from reindicate.report.terminal.pairs import show_pairs
from reindicate.study import Study, StudyFolder
from reindicate.warehouse.results import open_results
from reindicate.warehouse.stored import TRIAL_KEY

# Every benefit is listed; other trials fill the tables up to about this many rows in all.
LISTED_TRIALS = 40
MIN_PER_OUTCOME = 3
MAX_MORTALITY_LINES = 10
TOO_SMALL = {"too_few_events", "too_few_people"}


def show_ranking(
    output: Output,
    folder: StudyFolder,
    study: Study,
    beside: pl.DataFrame | None = None,
    run_id: str | None = None,
) -> None:
    """`beside` has columns of the trial key, and others to show on each trial's row."""
    with open_results(folder, run_id) as results:
        trials = results.sql(
            """
            select *, direction is not distinct from 'benefit' as is_benefit
            from latest_effect_estimates where is_primary
            order by not is_candidate, not is_benefit, status <> 'ok', if(is_benefit, q_value, 0),
                coalesce(adjusted_risk_difference, 0), n_users desc, drug_name
            """
        ).pl()
        attrition = results.sql("from latest_attrition").pl()
        [(is_simulated, caveat)] = results.sql(
            "select is_simulated, caveat from latest_runs where kind = 'screen'"
        ).fetchall()
        if study.has_all_outcomes and trials.height:
            show_pairs(output, results)
    if trials.is_empty():
        output.show("Attrition", attrition_table(attrition))
        output.tell(why_no_trials(attrition, study))
    else:
        if not study.has_all_outcomes:
            _show_outcomes(output, trials, study, beside)
            output.draw("Forest plot", lambda: forest_image(trials))
        for line in _conclusions(trials, study):
            output.tell(line)
    if caveat:
        output.warn(caveat)
    if study.publish.min_cell_count <= 1:
        output.warn("No small count is hidden (publish.min_cell_count): do not share the results.")
    if is_simulated:
        output.tell("These claims are simulated.")
    output.tell(f"Results: {folder.results}")
    if run_id is None:
        output.tell(f"Report: {folder.report}")


def _show_outcomes(
    output: Output, trials: pl.DataFrame, study: Study, beside: pl.DataFrame | None
) -> None:
    per_outcome = max(MIN_PER_OUTCOME, LISTED_TRIALS // len(study.outcomes))
    for outcome in study.outcomes:
        ranked = trials.filter(outcome=outcome.name)
        listed = ranked.head(max(per_outcome, int(ranked["is_benefit"].sum())))
        title = f"{outcome.name}: risk difference at day {study.design.follow_up_days:,}"
        if listed.height < ranked.height:
            title += f" (first {listed.height} of {ranked.height} trials)"
        table = pl.DataFrame([_row(trial) for trial in listed.iter_rows(named=True)])
        if beside is not None:
            key = [column for column in TRIAL_KEY if column in beside.columns]
            matched = listed.select(key).join(beside, key, "left", maintain_order="left")
            table = table.hstack(matched.drop(key))
        output.show(title, table)


def _row(trial: Row) -> dict[str, str]:
    is_ok, trial = trial["status"] == "ok", headline(trial)

    def figure(template: str, *columns: str) -> str:
        values = [trial[column] for column in columns]
        # An estimate that failed its diagnostics would only mislead.
        return template.format(*values) if is_ok and None not in values else ""

    return {
        "Drug": trial["drug_name"] + ("" if trial["level"] != "class" else " (class)"),
        "Users": HIDDEN if trial["n_users"] is None else f"{trial['n_users']:,}",
        "Difference": figure("{:+.1%}", "risk_difference") or (HIDDEN if is_ok else ""),
        "Interval": figure("{:+.1%} to {:+.1%}", "ci_lower", "ci_upper"),
        "HR": figure("{:.2f}", "hazard_ratio"),
        "q": figure("{:.3f}", "q_value").replace("0.000", "<0.001"),
        "Verdict": label(trial["verdict"]) + ("" if is_ok else f": {label(trial['status'])}"),
    }


def _conclusions(trials: pl.DataFrame, study: Study) -> list[str]:
    failures = trials.filter(pl.col("status") != "ok")
    n_ok = trials.height - failures.height
    n_too_small = int(failures["status"].is_in(TOO_SMALL).sum())
    lines = [
        f"Trials: {trials.height}. Passed their diagnostics: {n_ok}. Candidates at a "
        f"{study.analysis.fdr * 100:g}% false discovery rate: {trials['is_candidate'].sum()}."
    ]
    for reason, n_trials in _tally(trials.filter(verdict="doubtful"), "verdict_reason"):
        lines.append(f"  {n_trials} doubtful: {reason}")
    for mortality, drug, _ in _tally(trials, "mortality", "drug_name")[:MAX_MORTALITY_LINES]:
        lines.append(
            f"  Users of {drug} {'lived longer' if mortality == 'lower' else 'died sooner'}."
        )
    for status, reason, n_trials in _tally(failures, "status", "verdict_reason"):
        lines.append(f"  {n_trials} {label(status)}: {reason}")
        if status == "no_comparators":
            causes = _tally(failures.filter(status=status), "status_detail")
            lines += [f"    in {n}, {cause}" for cause, n in causes]
    if n_too_small > n_ok:
        lines.append(
            f"Trials too small to say whether a drug helps or harms: {n_too_small} of "
            f"{trials.height}."
        )
    if n_ok:
        lines.append(HEADLINE_EXPLAINED)
    if trials["is_benefit"].any():
        if not trials.filter("is_benefit")["is_calibrated"].all():
            lines.append("Too few negative controls could be estimated to measure hidden bias.")
        lines.append("Candidates are hypotheses for trials, not clinical advice.")
    return lines


def _tally(trials: pl.DataFrame, *columns: str) -> list[tuple[str, ...]]:
    """Each combination of the columns' values and how often it occurs, the commonest first."""
    counts = trials.drop_nulls(columns).group_by(columns).len()
    return counts.sort(-pl.col("len").cast(pl.Int64), *columns).rows()
