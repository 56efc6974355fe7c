"""One line for each benefit. What holds for all of a kind is said once, below them."""

import re

from markupsafe import Markup

from reindicate.report import blocks, formats
from reindicate.report.blocks import element, note
from reindicate.report.screen import Screen, Trial
from reindicate.report.verdict import Verdict, e_value_in_words

MAX_CARDS = 24
_HEADINGS = {Verdict.CANDIDATE: "Candidates", Verdict.DOUBTFUL: "Doubtful"}


def cards(screen: Screen) -> Markup:
    shown = screen.benefits[:MAX_CARDS]
    n_more = len(screen.benefits) - len(shown)
    groups = {verdict: [t for t in shown if t.verdict is verdict] for verdict in _HEADINGS}
    e_values = (
        "An E-value is the risk ratio by which an unrecorded cause would have to be tied to both "
        "drug and outcome to explain the effect away."
    )
    return Markup().join(
        [
            *(_group(screen, _HEADINGS[verdict], own) for verdict, own in groups.items() if own),
            note(e_values if any(trial["e_value"] for trial in shown) else ""),
            note(
                f"“All trials” has the other {formats.counted(n_more, 'benefit')}." * bool(n_more)
            ),
        ]
    )


def _group(screen: Screen, heading: str, trials: list[Trial]) -> Markup:
    said = {trial: _sentences(screen, trial) for trial in trials}
    common = [each for each in said[trials[0]] if all(each in own for own in said.values())]
    parts = []
    for outcome in screen.outcomes:
        own = [
            _card(screen, trial, [each for each in said[trial] if each not in common])
            for trial in trials
            if trial["outcome"] == outcome
        ]
        if own:
            unit = element("small", f"{outcome}, risk difference per 100")
            parts += [element("h3", heading, " ", unit), element("div", *own, style="cards")]
    lead = "Of each of these: " if len(trials) > 1 else ""
    return element("div", *parts, note(lead, " ".join(common)) if common else "", style="findings")


def _sentences(screen: Screen, trial: Trial) -> list[str]:
    text = f"{screen.label_sentence(trial)} {trial.belief}".replace(
        e_value_in_words(trial.estimate), ""
    )
    return re.split(r"(?<=\.) +(?=[A-Z])", text.strip())


def _card(screen: Screen, trial: Trial, sentences: list[str]) -> Markup:
    figures = []
    if trial["risk_users"] is not None and trial["risk_comparators"] is not None:
        users, others = (formats.percent(trial[f"risk_{arm}"]) for arm in ("users", "comparators"))
        figures.append(f"Risk {users} in users, {others} in comparators.")
    if trial["e_value"] is not None:
        figures.append(f"E-value {formats.number(trial['e_value'], 1)}.")
    drugs = screen.published.drugs
    has_page = trial["level"] == "ingredient" and drugs.has_other_evidence(
        "screen", trial["drug_id"]
    )
    more = (
        drugs.link("screen", trial["drug_id"], "All\N{NO-BREAK SPACE}evidence")
        if has_page
        else blocks.NOTHING
    )
    level = "" if trial["level"] == "ingredient" else element("small", " ", trial["level"])
    is_withheld = trial["risk_difference"] is None
    effect = formats.WITHHELD if is_withheld else formats.difference(trial.headline)
    return element(
        "article",
        element("h4", trial.link, level),
        element("p", effect, style="effect"),
        element("p", " ".join([*figures, *sentences]), " ", more, style="words"),
        style=f"card {trial.verdict.name.lower()}",
    )
