"""Several databases' screens, pooled: what replicates, and a forest plot for each drug."""

import json
from collections.abc import Sequence

from markupsafe import Markup

from reindicate.report import blocks, formats
from reindicate.report.addresses import address, distinct_names
from reindicate.report.blocks import Column, Section, element, figure, note, part, table
from reindicate.report.figures.combined import pooled_forest
from reindicate.report.formats import Row, counted, listed, number, whole
from reindicate.report.published import Published
from reindicate.report.sections.trial_table import Q_VALUE
from reindicate.report.verdict import Verdict

MAX_OPEN_PLOTS = 8
# Screens of all outcomes pool many times more pairs than a page can hold.
MAX_ROWS = 2000
DRUG_AND_OUTCOME = ("drug_key", "outcome")


def combined(published: Published) -> tuple[list[Section], list[Markup]]:
    """The sections, and the panels that their links open."""
    estimates = published.grouped("database_estimates", DRUG_AND_OUTCOME, "database")
    rows = published.rows("combined_estimates", *DRUG_AND_OUTCOME)
    names = distinct_names({row["drug_key"]: (row["drug_name"], row["drug_key"]) for row in rows})
    for row in rows:
        row["anchor"] = address("pooled", names[row["drug_key"]], row["outcome"])
        row["own"] = estimates[row["drug_key"], row["outcome"]]
    rows.sort(key=lambda row: (Verdict.of(row).rank, row["q_value"] or 0))
    cut = f"Shown: the first {MAX_ROWS:,} of the {len(rows):,} rows of combined_estimates."
    sections = [
        Section("answer", "The answer", _answer(published.runs["combine"], rows)),
        Section(
            "pooled", "All drugs", [_table(rows[:MAX_ROWS]), note(cut * (len(rows) > MAX_ROWS))]
        ),
        Section("unmatched", "Drugs that did not match", [_unmatched(published)]),
    ]
    return sections, [_panel(row) for row in rows[:MAX_ROWS]]


def cautions(run: Row, rows: Sequence[Row]) -> list[str]:
    warnings = [run["caveat"]] if run["caveat"] else []
    if other_codes := json.loads(run["inputs"])["other_codes"]:
        warnings.append(f"The databases do not use the same codes for {listed(other_codes)}.")
    if any(row["is_calibrated"] is False for row in rows):
        warnings.append("Some estimates are not calibrated, so their hidden bias is unknown.")
    return warnings


def _answer(run: Row, rows: Sequence[Row]) -> list[Markup]:
    inputs = json.loads(run["inputs"])
    candidates = [row for row in rows if row["verdict"] == "candidate"]
    names = list(dict.fromkeys(row["drug_name"] for row in candidates))
    n_drugs = len({row["drug_key"] for row in rows})
    found = f"Candidates that replicate: {len(names):,} of {counted(n_drugs, 'drug')}"
    harms = [row for row in rows if row["verdict"] == "harm"]
    helpful = {row["drug_key"] for row in candidates}
    found += f" ({formats.some_of(names)})." if names else "."
    drawbacks = [
        f" But users of {row['drug_name']} had a higher risk of {row['outcome']}."
        for row in rows
        if row["direction"] == "harm" and row["drug_key"] in helpful
    ]
    return [
        element("p", found, *drawbacks[: formats.MAX_NAMES], style="headline"),
        note(
            f"From {listed(each['name'] for each in inputs['databases'])}, in {run['disease']}, "
            f"over {formats.duration(run['follow_up_days'])}. A candidate has a common-effect q "
            f"below {run['study']['analysis']['fdr']:g}, and a one-sided p below 0.05 in two "
            "databases. A bias that every database shares replicates too."
        ),
        *(element("p", warning, style="banner warning") for warning in cautions(run, rows)),
        _findings("Candidates", candidates),
        _findings("Harms", harms),
    ]


def _findings(title: str, rows: Sequence[Row]) -> Markup:
    shown = rows[:MAX_OPEN_PLOTS]
    more = f"Shown: {len(shown)} of {len(rows):,}." if len(shown) < len(rows) else ""
    return part(title, blocks.side_by_side(*map(_forest, shown)), explanation=more)


def _badge(row: Row) -> Markup:
    return element("span", Verdict.of(row).value, style=f"badge {row['verdict']}")


def _ratio(title: str, name: str, prefix: str, meaning: str = "") -> Column:
    def text(row: Row) -> str:
        return formats.ratio(row, name, prefix)

    return Column(f"{title} (95% CI)", text, order=name, help=meaning, style="number")


def _table(rows: Sequence[Row]) -> Markup:
    columns = [
        Column("Drug", lambda row: blocks.link(row["anchor"], row["drug_name"]), style="name"),
        Column("Outcome", "outcome", style="name"),
        Column("Verdict", _badge, order=lambda row: Verdict.of(row).rank, style="term"),
        _ratio("Common risk ratio", "common_risk_ratio", "common_", "This is what q tests."),
        Q_VALUE,
        _ratio("Random effects", "risk_ratio", "rr_", "The mean, if the databases' effects vary."),
        Column("Tau", "tau", number, help="The spread of the true log risk ratios."),
        Column("Databases", "n_databases", whole, help="Those whose estimates are pooled."),
        Column("Replicating", "n_replicating", whole, help="With a one-sided p below 0.05."),
    ]
    explanation = "A drug is unreliable if fewer than two databases have an estimate to pool."
    return note(explanation) + table(columns, rows, "Search drugs or verdicts")


def _forest(row: Row) -> Markup:
    caption = "Left of the line, users had fewer outcomes."
    if row["tau"] is not None:
        caption += f" Heterogeneity: tau {number(row['tau'])}, I² {row['i_squared']:.0%}."
    return figure(f"{row['drug_name']}: {row['outcome']}", pooled_forest(row, row["own"]), caption)


def _panel(row: Row) -> Markup:
    columns = [
        Column("Database", "database", style="name"),
        Column("Known there as", "drug_name", style="name"),
        Column("Users", "n_users", formats.count),
        Column("Status", lambda own: formats.label(own["status"])),
        Column("Calibrated", lambda own: "yes" if own["is_calibrated"] else "no"),
        Column("Its own verdict", _badge),
    ]
    return blocks.panel(
        row["anchor"],
        element("header", element("h2", row["drug_name"]), _badge(row)),
        element("p", formats.sentence_case(row["outcome"]), style="note about"),
        element("p", row["verdict_reason"], style=f"belief {row['verdict']}"),
        _forest(row),
        part("In each database", table(columns, row["own"])),
    )


def _unmatched(published: Published) -> Markup:
    columns = [
        Column("Drug", "drug_name", style="name"),
        Column("Level", "level"),
        Column("Database", "database", style="name"),
        Column("Why", "reason", style="prose"),
    ]
    return table(columns, published.rows("unmatched_drugs", "drug_name"), "Search drugs")
