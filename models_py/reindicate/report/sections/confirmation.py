"""The holdout: that it is closed, or what it said of the candidates."""

from markupsafe import Markup

from reindicate.report import formats, holdout
from reindicate.report.blocks import Column, Section, element, note, table
from reindicate.report.formats import Row
from reindicate.report.published import Published
from reindicate.warehouse.results.holdout import changed_settings

EXPLANATION = (
    "A screen overstates the drugs that it picks, because it picks those that chance favoured. "
    "These people took no part in it, so their estimates are the ones to quote. Each test is "
    "one-sided at 5%, with Holm's allowance for the number of candidates. They share the "
    "database's biases, so only a trial can show cause. Its size is for two equal arms, 80% power "
    "and nobody lost."
)
COLUMNS = [
    Column("Drug", "drug_name", style="name"),
    Column("Outcome", "outcome", style="name"),
    Column("Result", holdout.result),
    Column(
        "Held out, per 100 (95% CI)",
        lambda row: formats.difference(formats.headline(row)) if row["status"] == "ok" else None,
        order="adjusted_risk_difference",
        style="number",
    ),
    Column("In the screen", "screen_risk_difference", formats.per_100),
    Column("Users", "n_users", formats.count),
    Column("Holm p", "holm_p_value", formats.probability),
    Column("People for a trial", "trial_size", formats.whole),
]


def confirmation(published: Published) -> Section:
    screen, tested = published.runs.get("screen"), published.runs.get("confirm")
    share = screen["study"]["design"].get("holdout") if screen else None
    blocks: list[Markup] = []
    if tested:
        blocks = _tested(published, tested, screen)
    elif share:
        blocks = [note(f"{share:.0%} of people were held out of this screen, to confirm it.")]
    return Section("confirmation", "Confirmation", blocks)


def _tested(published: Published, run: Row, screen: Row | None) -> list[Markup]:
    [opening] = published.rows("holdout_openings")
    rows = published.rows("confirmations", "holm_p_value", "drug_name")
    lines = holdout.warnings(opening)
    if screen and screen["run_id"] != opening["screen_run_id"]:
        changed = changed_settings(run["study"], screen["study"])
        lines.insert(
            0,
            "The holdout was opened before this report's screen, for the candidates of run "
            f"{opening['screen_run_id']}."
            + (f" The protocol has changed since: {changed}." if changed else ""),
        )
    summary = (
        f"{sum(row['is_confirmed'] for row in rows)} of {formats.counted(len(rows), 'candidate')} "
        f"held up in the {opening['holdout']:.0%} of people who were held out."
    )
    return [
        *(element("p", line, style="banner warning") for line in lines),
        element("p", summary),
        table(COLUMNS, rows),
        note(EXPLANATION),
    ]
