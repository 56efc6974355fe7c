"""Where sentences end."""

import numpy as np

from reindicate.evidence.text.context.phrases import Phrases
from reindicate.evidence.text.context.triggers import Role
from reindicate.evidence.text.context.words import Flags, Gap, Words


def sentence_starts(words: Words, phrases: Phrases) -> Flags:
    """For each word, and the end of the text, whether a sentence or a list item starts there."""
    stops = words.after(Gap.STOP)
    stops[phrases.of(Role.ABBREVIATION).stop] = False

    # Notes are often wrapped at a fixed width, so a line break ends a sentence only if it looks so.
    lines = words.after(Gap.LINE)
    breaks = np.flatnonzero(lines[:-1])
    lines[breaks[words.starts_in_lower_case(breaks)]] = False
    lines[phrases.of(Role.CONTINUES).stop] = False
    lines &= ~words.after(Gap.COMMA)

    list_items = words.after(Gap.LINE) & words.after(Gap.DASH)
    return stops | lines | list_items | words.after(Gap.PARAGRAPH | Gap.BULLET | Gap.SEMICOLON)
