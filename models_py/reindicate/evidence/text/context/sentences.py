"""Where sentences end."""

import numpy as np

from reindicate.evidence.text.context.phrases import Phrases
from reindicate.evidence.text.context.roles import Role
from reindicate.evidence.text.context.tokens import Flags, Gap, Tokens


def sentence_starts(tokens: Tokens, phrases: Phrases) -> Flags:
    """For each word, and the end of the text, whether a sentence or a list item starts there."""
    stops = tokens.after(Gap.STOP)
    stops[phrases.of(Role.ABBREVIATION).stop] = False

    # Notes are often wrapped at a fixed width, so a line break ends a sentence only if it looks so.
    lines = tokens.after(Gap.LINE)
    breaks = np.flatnonzero(lines[:-1])
    lines[breaks[tokens.starts_in_lower_case(breaks)]] = False
    lines[phrases.of(Role.CONTINUES).stop] = False
    lines &= ~tokens.after(Gap.COMMA)

    list_items = tokens.after(Gap.LINE) & tokens.after(Gap.DASH)
    starts = stops | lines | list_items | tokens.after(Gap.PARAGRAPH | Gap.BULLET | Gap.SEMICOLON)

    # "2)" starts an item, unless it closes a bracket.
    closed = np.flatnonzero(tokens.after(Gap.CLOSE)[1:])
    opened = np.flatnonzero(tokens.after(Gap.OPEN))
    is_unopened = np.diff(np.searchsorted(opened, closed, side="right"), prepend=0) == 0
    starts[closed[is_unopened & tokens.is_number(closed)]] = True

    # The answer of "Any fever? No" or "Fever | No" belongs to its question.
    answers = phrases.of(Role.YES | Role.NO).first
    on_the_line = tokens.after(Gap.DASH | Gap.BULLET)[answers] & ~tokens.after(Gap.LINE)[answers]
    is_asked = tokens.after(Gap.QUESTION | Gap.COLON)[answers] | on_the_line
    starts[answers[is_asked & ~tokens.after(Gap.PARAGRAPH)[answers]]] = False
    return starts
