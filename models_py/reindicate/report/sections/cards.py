"""One line for each benefit. What holds for all of a kind is said once, below them."""

import re

from markupsafe import Markup

from reindicate.report import blocks, formats
from reindicate.report.blocks import element, note
from reindicate.report.screen import Screen, Trial
from reindicate.report.sections.confirmation import result_badge
from reindicate.report.verdict import Verdict, e_value_in_words, harms_in_words

MAX_CARDS = 24
_HEADINGS = {Verdict.CANDIDATE: "Candidates", Verdict.DOUBTFUL: "Doubtful"}


def cards(screen: Screen) -> Markup:
    shown = screen.benefits[:MAX_CARDS]
    n_more = len(screen.benefits) - len(shown)
    said = {trial: _sentences(screen, trial) for trial in shown}
    common = _take_common(said, shown)
    groups = {verdict: [t for t in shown if t.verdict is verdict] for verdict in _HEADINGS}
    e_values = (
        "An E-value is the risk ratio by which an unrecorded cause would have to be tied to both "
        "drug and outcome to explain the effect away."
    )
    return Markup().join(
        [
            *(_group(screen, verdict, own, said) for verdict, own in groups.items() if own),
            _said_once("Of every drug above", common),
            note(e_values if any(trial["e_value"] for trial in shown) else ""),
            note(
                f"The table of trials has the other {formats.counted(n_more, 'benefit')}."
                * bool(n_more)
            ),
        ]
    )


def _take_common(said: dict[Trial, list[str]], trials: list[Trial]) -> list[str]:
    """Remove from `said` the sentences that these trials share, if there are several."""
    if len(trials) < 2:
        return []
    common = [each for each in said[trials[0]] if all(each in said[trial] for trial in trials)]
    for trial in trials:
        said[trial] = [each for each in said[trial] if each not in common]
    return common


def _said_once(lead: str, sentences: list[str]) -> Markup:
    return note(lead, ": ", blocks.prose(" ".join(sentences))) if sentences else blocks.NOTHING


def _group(
    screen: Screen, verdict: Verdict, trials: list[Trial], said: dict[Trial, list[str]]
) -> Markup:
    common = _take_common(said, trials)
    parts = []
    for outcome in screen.outcomes:
        if own := [_card(screen, t, said[t]) for t in trials if t["outcome"] == outcome]:
            unit = element("small", f"{outcome}, risk difference per 100")
            heading = element("h3", _HEADINGS[verdict], " ", unit)
            parts += [heading, element("div", *own, style="cards")]
    return element("div", *parts, _said_once("Of each of these", common), style="findings")


def _sentences(screen: Screen, trial: Trial) -> list[str]:
    text = f"{trial.belief} {screen.label_sentence(trial)}"
    for shown_apart in (e_value_in_words(trial.estimate), harms_in_words(trial.harms)):
        text = text.replace(shown_apart, "")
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
    tested = screen.confirmations.get(trial)
    return element(
        "article",
        element("h4", trial.link, level, *([" ", result_badge(tested)] if tested else [])),
        element("p", effect, style="effect"),
        element("p", blocks.prose(" ".join([*figures, *sentences])), " ", more, style="words"),
        element("p", harms_in_words(trial.harms), style="caution") if trial.harms else "",
        style=f"card {trial.verdict.name.lower()}",
    )
