"""The report card in plain words, for the terminal and the report."""

from collections.abc import Sequence

from reindicate.report.formats import Row, counted


def change(risk_ratio: float) -> str:
    return f"{abs(risk_ratio - 1):.0%} {'lower' if risk_ratio < 1 else 'higher'}"


def found(row: Row) -> str:
    return f"{row['n_found']:,} of {row['n_drugs']:,}"


def share(value: float | None) -> str:
    return "" if value is None else f"{value:.0%}"


def plain_words(card: Sequence[Row], controls: Sequence[Row]) -> list[str]:
    """`card` and `controls` are the rows of `report_card` and `report_card_controls`."""
    lines = [
        f"Here, a {change(row['planted_risk_ratio'])} risk of {row['outcome']} would be found for "
        f"{row['n_found']:,} of {counted(row['n_drugs'], 'drug')}."
        for row in card
        if row["users"] == "any" and row["planted_risk_ratio"] == 0.8
    ] or ["No effect could be planted: every drug has a finding of its own."]
    if not controls:
        return [*lines, "No negative control had enough events to measure false discoveries."]
    n_trials, n_candidates, n_harms = (
        sum(row[column] for row in controls) for column in ("n_trials", "n_candidates", "n_harms")
    )
    n_misled = sum(row["n_candidates"] > 0 for row in controls)
    coverage = sum(row["coverage"] * row["n_trials"] for row in controls) / n_trials
    return [
        *lines,
        f"With each negative control as the outcome, where no drug should work, {n_misled} of "
        f"{counted(len(controls), 'screen')} still gave a candidate.",
        f"Of their {counted(n_trials, 'trial')}, {counted(n_candidates, 'candidate')} and "
        f"{counted(n_harms, 'harm')} were reported, and {share(coverage)} of the 95% intervals "
        "included no effect.",
    ]
