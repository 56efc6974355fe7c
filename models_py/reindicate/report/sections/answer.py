"""What the screen found: the candidates, and every estimate at a glance."""

from collections import Counter

from markupsafe import Markup

from reindicate.report import blocks, formats, holdout
from reindicate.report.blocks import Section, element, figure, note
from reindicate.report.figures import effects
from reindicate.report.formats import counted
from reindicate.report.screen import Screen, Trial, strongest
from reindicate.report.sections.cards import cards
from reindicate.report.verdict import Verdict

MAX_HARMS = 12
MAX_FOREST_ROWS = 40


def answer(screen: Screen) -> Section:
    named = [] if screen.has_all_outcomes else screen.outcomes
    outcomes = (_at_a_glance(screen, outcome) for outcome in named)
    return Section(
        "answer",
        "The answer",
        [
            element("p", _headline(screen), _confirmed(screen), style="headline"),
            _code_set_problems(screen),
            cards(screen),
            _harms(screen),
            _tally(screen),
            *outcomes,
        ],
    )


def _headline(screen: Screen) -> str:
    if screen.pairs.is_empty():
        return f"No trial could be run. {_where_drugs_were_lost(screen)}"
    n_drugs = screen.pairs.n_unique(["level", "drug_id"])
    is_ingredients = (screen.pairs["level"] == "ingredient").all()
    tried = counted(n_drugs, "drug" if is_ingredients else "treatment")
    if "ok" not in screen.pairs["status"]:
        return (
            f"No trial passed its diagnostics, so this screen says nothing for or against the "
            f"{tried} that it tried."
        )
    if not screen.benefits:
        return (
            f"No candidate was found among {tried}. That does not show that none works: small "
            "effects can be missed."
        )
    names = {trial.drug: trial.name for trial in screen.benefits}
    outcomes = dict.fromkeys(trial["outcome"] for trial in screen.benefits)
    firm = {trial.drug for trial in screen.benefits if trial.verdict is Verdict.CANDIDATE}
    doubt = ""
    if doubtful := [name for drug, name in names.items() if drug not in firm]:
        which = formats.some_of(doubtful) if firm else "them" if len(doubtful) > 1 else "it"
        doubt = f" Treat {which} with doubt."
    return (
        f"{len(names):,} of {tried} {'was' if len(names) == 1 else 'were'} followed by a lower "
        f"risk of {formats.some_of(outcomes, 'or')} over {screen.follow_up}: "
        f"{formats.some_of(names.values())}.{doubt}"
    )


def _confirmed(screen: Screen) -> Markup:
    if not screen.opening:
        return blocks.NOTHING
    tested = screen.confirmations.values()
    n_confirmed = sum(row["is_confirmed"] for row in tested)
    return Markup(" {} of {} {} in people held out{}.").format(
        n_confirmed,
        counted(len(tested), "candidate"),
        blocks.link("confirmation", "held up"),
        "" if holdout.is_independent(screen.opening) else ", in a test that was not independent",
    )


def _harms(screen: Screen) -> Markup:
    """Higher mortality is named even where it makes the trial of the outcome unreliable."""
    raised: dict[str, dict[tuple[str, ...], Markup]] = {}

    def add(outcome: str, trial: Trial, remark: str = "") -> None:
        raised.setdefault(outcome, {}).setdefault(trial.drug, trial.link + remark)

    harms = [trial for trial in screen.primary if trial["direction"] == "harm"]
    for trial in harms[:MAX_HARMS]:
        add(trial["outcome"], trial, " (doubtful)" * (trial.verdict is Verdict.DOUBTFUL))
    deaths = {trial.drug: trial for trial in screen.primary if trial["mortality"] == "higher"}
    for trial in list(deaths.values())[:MAX_HARMS]:
        add("death", trial)
    if not raised:
        return blocks.NOTHING
    lines = [
        element("li", f"Of {outcome}: ", Markup(", ").join(links.values()))
        for outcome, links in raised.items()
    ]
    n_unnamed = screen.pairs.filter(direction="harm").height - len(harms[:MAX_HARMS])
    if n_more := n_unnamed + len(list(deaths)[MAX_HARMS:]):
        lines.append(element("li", f"And {n_more:,} more."))
    return element("div", element("h3", "Higher risk"), element("ul", *lines), style="harms")


def _where_drugs_were_lost(screen: Screen) -> str:
    steps = screen.published.rows("attrition", "step")
    for unit, subject in [("people", "Nobody"), ("drugs", "No drug")]:
        for step in steps:
            if step["unit"] == unit and step["n_remaining"] == 0:
                return f"{subject} is left at the rule “{step['rule']}”; see the attrition below."
    return "The attrition below shows where people and drugs were lost."


def _tally(screen: Screen) -> Markup:
    if screen.pairs.is_empty():
        return blocks.NOTHING
    verdicts = Counter(Verdict[verdict.upper()] for verdict in screen.pairs["verdict"])
    tiles = (
        element("li", v.value, element("b", f"{verdicts[v]:,}"), style=v.name.lower())
        for v in Verdict
        if verdicts[v] or v is Verdict.CANDIDATE
    )
    failures = Counter(status for status in screen.pairs["status"].sort() if status != "ok")
    reasons = ", ".join(f"{formats.label(status)} ({n:,})" for status, n in failures.most_common())
    return element("ul", *tiles, style="tally") + note(
        f"Of {counted(screen.pairs.height, 'primary trial')}. A candidate passed its diagnostics "
        f"and lowered risk at a false discovery rate of {screen.fdr * 100:g}%, with no cause for "
        "doubt. ",
        formats.HEADLINE_EXPLAINED,
        f" Set aside: {reasons}." if reasons else "",
    )


def _code_set_problems(screen: Screen) -> Markup:
    """A code set that matches nobody makes a whole screen meaningless, so it is said first."""
    problems = [
        element("li", f"{formats.sentence_case(row['role'])} “{row['name']}”: {row['problem']}")
        for row in screen.published.rows("code_set_matches", "role", "name")
        if row["problem"] and row["role"] in ("disease", "outcome")
    ]
    return element("ul", *problems, style="banner warning") if problems else blocks.NOTHING


def _at_a_glance(screen: Screen, outcome: str) -> Markup:
    sound = screen.sound_trials(outcome)
    shown = strongest(sound, MAX_FOREST_ROWS)
    n_left_out = sum(trial["outcome"] == outcome for trial in screen.primary) - len(sound)
    caption = (
        "Left of the line, users had fewer outcomes than comparators. A point opens its trial."
    )
    if len(shown) < len(sound):
        caption += f" Shown: the {len(shown)} of {len(sound):,} with the strongest evidence."
    if n_left_out:
        caption += f" Left out as unreliable or withheld: {counted(n_left_out, 'trial')}."
    title = f"Risk of {outcome} over {screen.follow_up}"
    if n_left_out and not sound:
        return blocks.part(title, note("Every trial of this outcome is unreliable or withheld."))
    return blocks.part(
        title,
        blocks.side_by_side(
            figure("Forest plot", effects.forest(list(map(effects.ForestRow.of, shown))), caption),
            figure(
                "Volcano plot",
                effects.volcano(sound, height=max(340, 84 + 15 * len(shown))),
                "Coloured points survive the correction for trying many drugs. The p-value is "
                "calibrated where negative controls allow; one below 10⁻³⁰ is drawn at 30.",
            ),
        ),
    )
