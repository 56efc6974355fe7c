"""The tables and figures of Liu, Wei and Zhang (2021), for this study's data."""

from markupsafe import Markup

from reindicate.report import blocks, formats
from reindicate.report.blocks import Column, Section, figure, part, side_by_side, table
from reindicate.report.figures import diagnostics, effects
from reindicate.report.formats import number, whole
from reindicate.report.screen import Screen, Trial, strongest
from reindicate.report.sections.trial_table import DRUG, Q_VALUE, distinguishing_columns
from reindicate.warehouse.stored import TRIAL_KEY

MAX_BOXES = 40
MAX_BALANCE_FIGURES = 2


def paper(screen: Screen) -> Section:
    trials = {tuple(trial[key] for key in TRIAL_KEY): trial for trial in screen.trials}
    rows = [
        row | {"trial": trials[tuple(row[key] for key in TRIAL_KEY)]}
        for row in screen.published.rows("effect_summary", "risk_difference")
        # Under `outcomes: all`, not every finding has a page.
        if row["is_significant"] and tuple(row[key] for key in TRIAL_KEY) in trials
    ]
    rows.sort(key=lambda row: not row["trial"]["is_primary"])
    significant = [row["trial"] for row in rows if row["trial"]["is_primary"]]
    columns = [
        DRUG,
        *distinguishing_columns(screen),
        Column("Users", "n_users", formats.count),
        Column("Non-users", "n_comparators", formats.count),
        Column("Unbalanced before", "n_unbalanced_before", whole),
        Column("Unbalanced after", "n_unbalanced_after", whole),
        Column("Covariates", "n_covariates", whole),
        Column("Unbalanced after (%)", "unbalanced_percent", lambda value: number(value, 1)),
        Column("Effect before", "crude_risk_difference", lambda value: number(value, 3)),
        Column("Effect after", "risk_difference", lambda value: number(value, 3)),
        Q_VALUE,
    ]
    parts = [
        part(
            "Table 1: balanced and significant drugs",
            table(columns, rows),
            explanation="Before and after weighting. Effects are differences in risk, as shares.",
        ),
        _redraws(screen, significant),
        part(
            "Fig. 4: 20 well balanced covariates",
            side_by_side(*map(_best_balanced, significant[:MAX_BALANCE_FIGURES])),
            explanation="Where weighting helped most. Open a drug to see where it did worst.",
        ),
    ]
    introduction = blocks.note(
        "Laid out as in Liu, Wei and Zhang (2021). The paper's Extended Data Fig. 1 is under “Who "
        "was studied”, and its Extended Data Fig. 2 opens with each drug."
    )
    if not screen.has_redraws:
        parts = [blocks.folded("Show the tables and figures", *parts)]
    return Section("paper", "As in the paper", [introduction, *parts] if any(parts) else [])


def _redraws(screen: Screen, significant: list[Trial]) -> Markup:
    figures = []
    for outcome in screen.outcomes:
        sound = screen.sound_trials(outcome)
        shown = strongest([t for t in sound if t in significant] or sound, MAX_BOXES)
        figures.append(figure(formats.sentence_case(outcome), effects.redraws(shown)))
    return part(
        "Fig. 3: effects across redraws of the comparators",
        side_by_side(*figures),
        explanation=f"Up to {MAX_BOXES} significant drugs, or balanced ones if none is. The users "
        "are the same in every redraw, so the boxes leave out chance among them.",
    )


def _best_balanced(trial: Trial) -> Markup:
    specification = diagnostics.balance(trial.details["best_balanced_covariates"])
    return figure(trial.name, specification, formats.sentence_case(trial["outcome"]))
