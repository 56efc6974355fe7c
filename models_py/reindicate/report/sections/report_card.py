"""How well the screen works on this study's own data."""

from reindicate.report import blocks, formats
from reindicate.report.blocks import Column, Section, part, table
from reindicate.report.grades import change, found, plain_words, share
from reindicate.report.published import Published

OUTDATED = (
    "This card was made with other settings or data than the screen above. "
    "Run `reindicate validate --study` again."
)
POWER_COLUMNS = [
    Column("Outcome", "outcome", style="name"),
    Column(
        "Planted risk",
        lambda row: change(row["planted_risk_ratio"]),
        order="planted_risk_ratio",
        style="term",
    ),
    Column("Drugs found", found, order="power", style="number"),
    Column("Power", "power", share, help="A trial that is doubtful or unreliable counts as a miss"),
    Column("Coverage", "coverage", share, help="How often the 95% interval held the planted ratio"),
]
CONTROL_COLUMNS = [
    Column("Negative control", "negative_control", style="name"),
    Column("Trials", "n_trials", formats.count),
    Column("False candidates", "n_candidates", formats.count),
    Column("False harms", "n_harms", formats.count),
    Column("Coverage", "coverage", share, help="How often the 95% interval included no effect"),
]


def report_card(published: Published) -> Section:
    run, screen = (published.runs.get(kind) for kind in ("report_card", "screen"))
    if run is None:
        return Section("report-card", "Report card", [])
    card = published.rows("report_card", "outcome", "planted_risk_ratio", "users")
    controls = published.rows("report_card_controls", "negative_control")
    by_users = [*POWER_COLUMNS[:2], Column("Users", "users", style="term"), *POWER_COLUMNS[2:]]
    is_outdated = screen and any(screen[key] != run[key] for key in ("study", "inputs"))
    return Section(
        "report-card",
        "Report card",
        [
            blocks.element("p", blocks.prose(OUTDATED), style="banner warning")
            if is_outdated
            else blocks.NOTHING,
            *(blocks.element("p", line) for line in plain_words(card, controls)),
            part(
                "What would be found",
                table(POWER_COLUMNS, [row for row in card if row["users"] == "any"]),
                blocks.folded(
                    "By number of users",
                    table(by_users, [row for row in card if row["users"] != "any"]),
                ),
                explanation="Outcomes were removed or added among the real users of each drug that "
                "has no finding of its own, and the screen was judged again.",
            ),
            blocks.folded("Each negative control as the outcome", table(CONTROL_COLUMNS, controls)),
        ],
    )
