"""Outcomes ranked for a drug, and drugs for an outcome, from the published `pair_rankings`."""

import difflib
from typing import Literal

import polars as pl
from duckdb import DuckDBPyConnection

from reindicate.errors import ReindicateError
from reindicate.report import formats
from reindicate.report.formats import Row, counted, label
from reindicate.report.terminal import Output
from reindicate.report.terminal.cohorts import count

Subject = Literal["drug_name", "outcome"]

MAX_FINDINGS, MAX_FOR_DRUGS = 40, 20
# A screen of so few drugs was made to see their outcomes, findings or not.
FEW_DRUGS = 4
RANKS = {"drug_name": "rank_for_drug", "outcome": "rank_for_outcome"}


def show_pairs(output: Output, results: DuckDBPyConnection) -> None:
    """What a screen of all outcomes found."""
    pairs = _ranked_pairs(results)
    findings = pairs.drop_nulls("direction")
    n_drugs = pairs.n_unique(["level", "drug_id"])
    if findings.height:
        by_outcome = _grouped(findings, "outcome")
        _show(
            output, "Findings: drugs ranked for each outcome", by_outcome, "outcome", MAX_FINDINGS
        )
    leading = pairs.filter(pl.col("rank_for_drug") <= MAX_FOR_DRUGS // n_drugs)
    by_drug = leading if n_drugs <= FEW_DRUGS else findings.filter(direction="benefit")
    if by_drug.height:
        by_drug = _grouped(by_drug, "drug_name")
        _show(output, "Outcomes ranked for each drug", by_drug, "drug_name", MAX_FOR_DRUGS)
    output.tell(
        f"{counted(n_drugs, 'drug')} by {counted(pairs['outcome'].n_unique(), 'diagnosis group')}. "
        f"Refitted in full: {counted(int((~pairs['is_first_pass']).sum()), 'pair')}. For a whole "
        "ranking, run `reindicate rank` with --drug or --outcome."
    )
    own = results.sql("select outcome from latest_outcome_groups where not is_screened").fetchall()
    for (outcome,) in own:
        output.tell(f"Left out as the disease itself: {outcome}.")


def show_ranked_for(
    output: Output, results: DuckDBPyConnection, subject: Subject, typed: str, limit: int
) -> None:
    pairs = _ranked_pairs(results)
    name = _named(typed, pairs[subject].unique().sort().to_list())
    ranked = pairs.filter(pl.col(subject) == name).sort(RANKS[subject])
    title = f"{'Drugs' if subject == 'outcome' else 'Outcomes'} ranked for {name}"
    _show(output, title, ranked, subject, limit, shows_subject=False)
    output.tell(formats.HEADLINE_EXPLAINED)
    output.tell("A rank is no finding: read the verdict. Candidates are not clinical advice.")
    if results.sql("from latest_runs where kind = 'screen' and is_simulated").fetchall():
        output.tell("These claims are simulated.")


def groups_table(groups: pl.DataFrame) -> pl.DataFrame:
    return groups.sort("n_people_with_event", "outcome", descending=[True, False]).select(
        pl.col("outcome").alias("Group"),
        count("n_people_with_event").alias("People with an event"),
        pl.when("is_screened")
        .then(pl.lit("yes"))
        .otherwise(pl.lit("no: it is the disease"))
        .alias("Screened"),
    )


def _ranked_pairs(results: DuckDBPyConnection) -> pl.DataFrame:
    """Candidates first, then other benefits, each from the smallest q-value."""
    if not results.sql("from duckdb_views() where view_name = 'latest_pair_rankings'").fetchall():
        raise ReindicateError("results.duckdb: has no rankings; run `reindicate screen`")
    return results.sql(
        """
        select trials.*, rank_for_drug, rank_for_outcome, ranks.risk_ratio as best_ratio
        from latest_pair_rankings as ranks
        inner join latest_effect_estimates as trials using (level, drug_id, outcome)
        where is_primary
        order by not is_candidate, direction, trials.q_value, drug_name, outcome
        """
    ).pl()


def _grouped(pairs: pl.DataFrame, subject: Subject) -> pl.DataFrame:
    """Each drug's or outcome's pairs together, in the place of its first."""
    return pairs.with_row_index().sort(pl.col("index").min().over(subject), RANKS[subject])


def _named(typed: str, names: list[str]) -> str:
    """Groups have long names, so a part of one is enough."""
    wanted = typed.strip().casefold()
    matches = [name for name in names if name.casefold() == wanted] or [
        name for name in names if wanted in name.casefold()
    ]
    if len(matches) == 1:
        return matches[0]
    problem = "is in several names" if matches else "is not in the latest screen"
    choices = matches[:10] or difflib.get_close_matches(typed, names)
    advice = f"choose from {' | '.join(choices)}" if choices else "the report lists what is"
    raise ReindicateError(f"{typed!r} {problem}; {advice}")


def _show(
    output: Output,
    title: str,
    pairs: pl.DataFrame,
    subject: Subject,
    limit: int,
    shows_subject: bool = True,
) -> None:
    if pairs.height > limit:
        title += f" (first {limit} of {pairs.height:,})"
    table = pl.DataFrame([_row(pair, subject) for pair in pairs.head(limit).iter_rows(named=True)])
    output.show(title, table if shows_subject else table.drop(table.columns[0]))


def _row(pair: Row, subject: Subject) -> dict[str, str]:
    is_ok = pair["status"] == "ok"
    drug = "Drug", pair["drug_name"] + " (class)" * (pair["level"] == "class")
    outcome = "Outcome", formats.shortened(pair["outcome"])
    first, second = (outcome, drug) if subject == "outcome" else (drug, outcome)
    # An estimate that failed its diagnostics would only mislead.
    figures = {
        "Difference per 100": formats.difference(formats.headline(pair)),
        "RR": formats.number(pair["best_ratio"]),
        "q": formats.probability(pair["q_value"]),
    }
    remark = label(pair["status"]) if not is_ok else pair["own_indication"] and "its indication"
    return {
        **dict([first, ("Rank", f"{pair[RANKS[subject]]:,}"), second]),
        **{title: text if is_ok else "" for title, text in figures.items()},
        "Verdict": label(pair["verdict"]) + (f": {remark}" if remark else ""),
    }
