"""Classes beside their members, and combinations beside their parts."""

from markupsafe import Markup

from reindicate.report import blocks, formats
from reindicate.report.blocks import Column, Section, figure, part, table
from reindicate.report.figures.effects import ForestRow, forest
from reindicate.report.formats import Row, per_100, percent
from reindicate.report.screen import Screen, Trial
from reindicate.report.sections.trial_table import Q_VALUE, STATUS, if_sound

N_OPEN_CLASSES, MAX_CLASSES = 4, 60
MAX_UNTRIED_NAMES = 12


def beside_members(screen: Screen, trial: Trial) -> Markup:
    if trial["level"] == "ingredient":
        return blocks.NOTHING
    rows, untried = [ForestRow.of(trial)], []
    for member in screen.members.get(trial.drug, []):
        if own := screen.primary_trial("ingredient", member["ingredient_id"], trial["outcome"]):
            rows.append(ForestRow.of(own))
        else:
            untried.append(member["ingredient_name"])
    if len(untried) > MAX_UNTRIED_NAMES:
        untried[MAX_UNTRIED_NAMES:] = [f"{len(untried) - MAX_UNTRIED_NAMES:,} more"]
    caption = f"The {trial['level']}, then its members."
    if untried:
        caption += f" Not tried alone: {formats.listed(untried)}."
    return figure(f"{trial.name}: {trial['outcome']}", forest(rows), caption)


def classes(screen: Screen) -> Section:
    tried = [trial for trial in screen.primary if trial["level"] == "class" and trial.is_sound]
    figures = [beside_members(screen, trial) for trial in tried[:MAX_CLASSES]]
    n_open = max(N_OPEN_CLASSES, sum(trial["is_candidate"] for trial in tried))
    return Section(
        "classes",
        "Classes and combinations",
        [
            part(
                "Classes beside their members",
                blocks.side_by_side(*figures[:n_open]),
                blocks.folded("More classes", blocks.side_by_side(*figures[n_open:])),
                explanation="An effect that a class's members share is more credible than one "
                "drug's alone. Any class in the table of trials opens to its members.",
            ),
            _synergy(screen),
        ],
    )


def _synergy(screen: Screen) -> Markup:
    def name(row: Row) -> Markup:
        trial = screen.primary_trial(row["level"], row["drug_id"], row["outcome"])
        return blocks.link(trial.anchor if trial else None, row["drug_name"])

    rows = screen.published.rows("synergy_estimates", "q_value", "interaction_ratio", "drug_id")
    rows.sort(key=lambda row: row["propensity_model"] != screen.study["analysis"]["propensity"][0])
    model = Column("Model", lambda row: formats.label(row["propensity_model"]))
    columns = [
        Column("Combination", name, style="name"),
        *([Column("Outcome", "outcome", style="name")] if len(screen.outcomes) > 1 else []),
        *([model] if len({row["propensity_model"] for row in rows}) > 1 else []),
        Column(
            "Synergy", lambda row: blocks.element("b", "yes") if row["is_synergistic"] else "no"
        ),
        Column(
            "Interaction ratio (95% CI)",
            lambda row: if_sound(row, formats.ratio(row, "interaction_ratio", "")),
            order="interaction_ratio",
            style="number",
        ),
        Q_VALUE,
        Column("Risk with both", "risk_combination", percent),
        Column("First alone", "risk_first_alone", percent),
        Column("Second alone", "risk_second_alone", percent),
        Column("Neither", "risk_neither", percent),
        Column("Both vs first, per 100", "risk_difference_vs_first", per_100),
        Column("Both vs second, per 100", "risk_difference_vs_second", per_100),
        STATUS,
    ]
    return part(
        "Do two drugs do more together?",
        table(columns, rows, "Search combinations"),
        explanation="An interaction ratio below 1 means that the pair lowers the hazard more than "
        "its two drugs' effects multiplied.",
    )
