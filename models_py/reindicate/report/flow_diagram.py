"""A trial's flow diagram as SVG: from everyone in the data to how each arm's follow-up ended."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

from reindicate.pages import printable
from reindicate.report import formats
from reindicate.report.formats import Row
from reindicate.report.rendering import render
from reindicate.report.screen import Trial

WIDTH, MARGIN, GAP, LINE_HEIGHT, PADDING = 860, 20, 26, 17, 10
# Wide enough for most 13-pixel characters.
CHARACTER_WIDTH = 7
ENDINGS = {
    "n_reached_horizon": "Reached the end of follow-up",
    "n_died": "Died",
    "n_stopped": "Stopped or switched",
    "n_disenrolled": "Left the data",
    "n_end_of_data": "Reached the end of the data",
}


@dataclass(frozen=True)
class Box:
    left: int
    top: int
    width: int
    title: list[str]
    lines: list[str]

    @property
    def bottom(self) -> int:
        return self.top + 2 * PADDING + LINE_HEIGHT * len([*self.title, *self.lines])

    @property
    def middle(self) -> int:
        return self.left + self.width // 2


def flow_svg(
    trial: Trial,
    attrition: Sequence[Row],
    exclusions: Row,
    follow_up: Sequence[Row],
    title: str,
    held_out: str,
) -> str:
    """`exclusions` and `follow_up` are the trial's rows, which are absent in some runs."""
    boxes = [_box(MARGIN, 2 * MARGIN, WIDTH - 2 * MARGIN, *_eligibility(attrition, held_out))]
    arrows = []
    arm_width = (WIDTH - 2 * MARGIN - GAP) // 2
    of_arm = {row["arm"]: row for row in follow_up}
    arms = [_arm(trial, arm, exclusions, of_arm.get(arm)) for arm in ("users", "comparators")]
    above = [boxes[0], boxes[0]]
    for stage in zip(*arms, strict=True):
        top = max(box.bottom for box in above) + GAP
        below = [
            _box(MARGIN + side * (arm_width + GAP), top, arm_width, *text)
            for side, text in enumerate(stage)
        ]
        arrows += [(box.middle, last.bottom, top) for last, box in zip(above, below, strict=True)]
        boxes, above = boxes + below, below
    return render(
        "flow.svg",
        title=printable(formats.shortened(title, WIDTH // CHARACTER_WIDTH - 10)),
        boxes=boxes,
        arrows=arrows,
        width=WIDTH,
        height=max(box.bottom for box in above) + MARGIN,
        padding=PADDING,
        line_height=LINE_HEIGHT,
    )


def _box(left: int, top: int, width: int, title: str, lines: list[str]) -> Box:
    def wrapped(*texts: str) -> list[str]:
        n_characters = (width - 2 * PADDING) // CHARACTER_WIDTH
        return [line for text in texts for line in textwrap.wrap(printable(text), n_characters)]

    return Box(left, top, width, wrapped(title), wrapped(*lines))


def _eligibility(attrition: Sequence[Row], held_out: str) -> tuple[str, list[str]]:
    steps = [step for step in attrition if step["unit"] == "people"]
    lines = [
        f"{step['rule']}: {formats.count(step['n_remaining'])} "
        f"(left out: {formats.count(step['n_lost'])})"
        for step in steps[1:]
        if step["n_lost"] != 0
    ]
    n_people = formats.count(steps[0]["n_remaining"] if steps else None)
    return f"People in the data: {n_people}", [held_out, *lines]


def _arm(
    trial: Trial, arm: str, exclusions: Row, follow_up: Row | None
) -> list[tuple[str, list[str]]]:
    if arm == "users":
        start = f"Eligible starts of {trial.name}"
        parts = [
            trial["n_users"],
            *map(exclusions.get, ("n_users_not_new", "n_users_prior_outcome")),
        ]
        start += "" if None in parts else f": {sum(parts):,}"
        counts = {"n_users_not_new": "Left out, had filled a comparator"}
    else:
        start = f"Eligible starts of {formats.label(trial['comparator'])}"
        counts = {
            "n_eligible_comparators": "Before any sampling",
            "n_comparators_left_out": "Left out, their drug moves the outcome",
        }
    counts[f"n_{arm}_prior_outcome"] = "Left out, had had the outcome"
    endings = [f"Had the outcome: {formats.count(trial[f'events_{arm}'])}"]
    return [
        (start, _lines({**trial.diagnostics, **exclusions}, counts)),
        (f"Analysed: {formats.count(trial[f'n_{arm}'])} index dates", []),
        ("How follow-up ended", endings + _lines(follow_up or {}, ENDINGS)),
    ]


def _lines(row: Row, titles: dict[str, str]) -> list[str]:
    return [
        f"{title}: {formats.count(row[key])}"
        for key, title in titles.items()
        if row.get(key, 0) != 0
    ]
