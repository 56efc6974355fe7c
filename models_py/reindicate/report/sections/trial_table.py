"""Every trial on one line."""

from markupsafe import Markup

from reindicate.report import blocks, formats, manuscript
from reindicate.report.blocks import Column, Section
from reindicate.report.formats import Row, label
from reindicate.report.screen import Screen, Trial
from reindicate.report.verdict import Verdict


def drug_cell(link: Markup, level: str) -> Markup:
    return link if level == "ingredient" else link + " " + blocks.element("small", level)


def verdict_cell(trial: Trial) -> Markup:
    remark = ""
    if trial["status"] != "ok":
        remark = label(trial["status"])
    elif trial.verdict is Verdict.DOUBTFUL and trial["direction"] == "harm":
        remark = "higher risk"
    elif trial.verdict is Verdict.DOUBTFUL and not trial["is_primary"]:
        remark = "secondary analysis"
    return trial.badge + " " + blocks.element("small", remark) if remark else trial.badge


DRUG = Column("Drug", lambda row: drug_cell(row["trial"].link, row["level"]), style="name")
VERDICT = Column(
    "Verdict",
    lambda row: verdict_cell(row["trial"]),
    order=lambda row: row["trial"].verdict.rank,
    is_searched=True,
)


def if_sound(row: Row, text: str) -> str:
    """An estimate that failed a diagnostic is struck through wherever it is listed."""
    is_struck = row["status"] != "ok" and text != formats.MISSING
    return blocks.element("s", text) if is_struck else text


def _sound_value(row: Row, column: str) -> float | None:
    return row[column] if row["status"] == "ok" else None


def _difference(row: Row) -> str:
    is_withheld = row["status"] == "ok" and row["risk_difference"] is None
    return formats.WITHHELD if is_withheld else if_sound(row, formats.difference(row))


DIFFERENCE = Column(
    f"Risk difference per 100 ({formats.HEADLINE_INTERVAL})",
    _difference,
    order=lambda row: _sound_value(row, "risk_difference"),
    help="Users minus comparators at the end of follow-up. Below zero favours the drug.",
    style="number",
)
Q_VALUE = Column(
    "q", "q_value", formats.probability, help="The p-value, corrected for trying many drugs."
)
ARM_COUNTS = [
    Column("Users", "n_users", formats.count),
    Column("Events", "events_users", formats.count, help="Outcomes among users."),
    Column(
        "Comparators",
        "n_comparators",
        formats.count,
        help="Index dates: a person can count once for each drug that they started.",
    ),
    Column("Events", "events_comparators", formats.count, help="Outcomes among comparators."),
]
STATUS = Column("Status", lambda row: label(row["status"]))


def distinguishing_columns(screen: Screen) -> list[Column]:
    """Only those that tell this screen's trials apart."""
    columns = {
        "outcome": Column("Outcome", "outcome", style="name"),
        "comparator": Column("Against", lambda row: label(row["comparator"]), style="term"),
        "propensity_model": Column(
            "Model", lambda row: label(row["propensity_model"]), style="term"
        ),
    }
    return [column for key, column in columns.items() if len({t[key] for t in screen.trials}) > 1]


def trial_table(screen: Screen) -> Section:
    if not screen.trials:
        return Section("trials", "All trials", [])
    hazard_ratio = Column(
        "Hazard ratio (95% CI)",
        lambda row: if_sound(row, formats.ratio(row, "hazard_ratio", "hr_")),
        order=lambda row: _sound_value(row, "hazard_ratio"),
        style="number",
    )
    columns = [
        DRUG,
        *distinguishing_columns(screen),
        VERDICT,
        DIFFERENCE,
        hazard_ratio,
        Q_VALUE,
        *ARM_COUNTS,
    ]
    return Section(
        "trials",
        "Full trials" if screen.has_all_outcomes else "All trials",
        [
            blocks.note(
                "Open a drug for its curves, its diagnostics and how far to believe it. An "
                "estimate that failed a diagnostic is struck through. ",
                blocks.download(
                    "Save results table (CSV)", "results.csv", manuscript.results_csv(screen)
                ),
            ),
            blocks.table(columns, [t.row for t in screen.trials], "Search drugs or verdicts"),
        ],
    )
