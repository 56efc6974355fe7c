"""Where sentences end."""

import numpy as np

from reindicate.evidence.text.context.phrases import Phrases
from reindicate.evidence.text.context.tokens import Flags, Gap, Tokens
from reindicate.evidence.text.context.triggers import Role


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
    return stops | lines | list_items | tokens.after(Gap.PARAGRAPH | Gap.BULLET | Gap.SEMICOLON)
