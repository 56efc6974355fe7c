"""The holdout: that it is closed, or what it said of the candidates."""

from markupsafe import Markup

from reindicate.report import formats, holdout
from reindicate.report.blocks import Column, Section, element, link, note, table
from reindicate.report.formats import Row
from reindicate.report.published import Published
from reindicate.report.screen import Screen
from reindicate.warehouse.results.holdout import changed_settings

EXPLANATION = (
    "A screen overstates the drugs that it picks, because it picks those that chance favoured. "
    "These people took no part in it, so their estimates are the ones to quote. Each test is "
    "one-sided at 5%, with Holm's allowance for the number of candidates. They share the "
    "database's biases, so only a randomised trial can show cause. “People for a trial” is its "
    "size, with two equal arms, 80% power and nobody lost."
)


def result_badge(row: Row) -> Markup:
    tone = "candidate" if row["is_confirmed"] else "doubtful"
    return element("span", formats.sentence_case(holdout.result(row)), style=f"badge {tone}")


COLUMNS = [
    Column("Drug", lambda row: link(row["anchor"], row["drug_name"]), style="name"),
    Column("Outcome", "outcome", style="name"),
    Column("Result", result_badge),
    Column(
        "Risk difference per 100, held out (95% CI)",
        holdout.effect,
        order="adjusted_risk_difference",
        style="number",
    ),
    Column("In the screen", "screen_risk_difference", formats.per_100),
    Column("Users", "n_users", formats.count),
    Column("Holm p", "holm_p_value", formats.probability),
    Column("People for a trial", "trial_size", formats.whole),
]


def confirmation(published: Published, screen: Screen | None) -> Section:
    tested = published.runs.get("confirm")
    share = screen.study["design"].get("holdout") if screen else None
    blocks: list[Markup] = []
    if tested:
        blocks = _tested(published, tested, screen)
    elif share:
        blocks = [note(f"{share:.0%} of people were held out of this screen, to confirm it.")]
    return Section("confirmation", "Confirmation", blocks)


def _tested(published: Published, run: Row, screen: Screen | None) -> list[Markup]:
    [opening] = published.rows("holdout_openings")
    rows = published.rows("confirmations", "holm_p_value", "drug_name")
    for row in rows:
        trial = screen and screen.primary_trial(row["level"], row["drug_id"], row["outcome"])
        row["anchor"] = trial.anchor if trial else None
    lines = holdout.warnings(opening)
    if screen and not screen.opening:
        changed = changed_settings(run["study"], screen.run["study"])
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
