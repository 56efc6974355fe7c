"""What a reader must know of a confirmation, in the same words for the terminal and the report."""

from reindicate.report.formats import Row, counted, difference, headline, label


def result(row: Row) -> str:
    if row["status"] != "ok":
        return f"not tested: {label(row['status'])}"
    return "confirmed" if row["is_confirmed"] else "not confirmed"


def effect(row: Row) -> str | None:
    return difference(headline(row)) if row["status"] == "ok" else None


def in_words(row: Row) -> str:
    """`row` is a row of `confirmations`."""
    is_shown = row["status"] == "ok" and row["risk_difference"] is not None
    size = f", with a risk difference per 100 of {effect(row)}" if is_shown else ""
    return f"In the people held out it was {result(row)}{size}."


def is_independent(opening: Row) -> bool:
    return opening["opening_number"] == 1 and not opening["was_screened"]


def warnings(opening: Row) -> list[str]:
    """`opening` is a row of `holdout_openings`."""
    lines = []
    if n_earlier := opening["opening_number"] - 1:
        lines.append(
            f"The holdout had been opened before ({counted(n_earlier, 'time')}), so this is not an "
            "independent test."
        )
    if changed := opening["changed_since_last_opening"]:
        lines.append(f"The protocol has changed since it was last opened: {changed}.")
    if opening["was_screened"]:
        lines.append(
            "An earlier screen included people who are now held out, so this is not an "
            "independent test."
        )
    if changed := opening["changed_since_screen"]:
        lines.append(
            f"The protocol in study.yml has changed since the screen: {changed}. "
            "The screen's own was tested."
        )
    return lines
