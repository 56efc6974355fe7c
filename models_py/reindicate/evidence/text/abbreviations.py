"""Abbreviations that a text defines, as in "myocardial infarction (MI)".

The long form is found by the method of Schwartz and Hearst (2003).
"""

import re

import numpy as np
import polars as pl

from reindicate.evidence.text.search import StringSearch
from reindicate.terminology.words import Words

DEFINITION = re.compile(r"\((?=[\w-]{0,5}[A-Z])(\w[\w-]{0,8}\w(?: [A-Z0-9]{1,3})?)[);,]")
LONGEST_LONG_FORM = 100


def find_definitions(words: Words) -> pl.DataFrame:
    """Each text's first definition of a short form, with where its long form starts and ends."""
    found = []
    for match in DEFINITION.finditer(words.joined):
        bracket, short_form = match.start(), match[1]
        before = words.joined[max(0, bracket - LONGEST_LONG_FORM) : bracket].rpartition("\0")[2]
        if length := _long_form_length(before, short_form):
            is_plural = short_form[-1] == "s" and short_form[-2].isupper() and len(short_form) > 2
            found.append((short_form[:-1] if is_plural else short_form, bracket - length, bracket))
    short_forms, starts, brackets = zip(*found, strict=True) if found else ((), (), ())
    ends = np.array(brackets, np.int64)
    return pl.DataFrame(
        {
            "text": words.text_at(ends),
            "short_form": pl.Series(short_forms, dtype=pl.String),
            "long_start": np.array(starts, np.int64),
            "end": words.ends[np.searchsorted(words.ends, ends, side="right") - 1],
        }
    ).unique(["text", "short_form"], keep="first", maintain_order=True)


def find_uses(words: Words, definitions: pl.DataFrame) -> pl.DataFrame:
    """Where the defining text uses each short form as a whole word, with its definition."""
    short_forms = definitions["short_form"].unique()
    pattern, starts, ends = StringSearch(short_forms.to_list()).find_all(words.joined)
    word_ends = words.ends[np.searchsorted(words.ends, ends).clip(max=len(words.ends) - 1)]
    is_whole = (words.starts[np.searchsorted(words.starts, starts)] == starts) & (
        (word_ends == ends) | ((word_ends == ends + 1) & (words.codes[ends] == ord("s")))
    )
    uses = pl.DataFrame(
        {
            "text": words.text_at(starts[is_whole]),
            "short_form": short_forms.gather(pattern[is_whole]),
            "start": starts[is_whole],
            "end": word_ends[is_whole],
        }
    )
    return uses.join(definitions.drop("end"), on=["text", "short_form"])


def _long_form_length(before: str, short_form: str) -> int:
    """How far back the short form's letters reach, in order, the first one starting a word."""
    lowered = before.lower()
    letters = [letter for letter in short_form.lower() if letter.isalpha()]
    position = len(lowered)
    for letter in letters[:0:-1]:
        position = lowered.rfind(letter, 0, position)
        if position < 0:
            return 0
    position = lowered.rfind(letters[0], 0, position)
    while position > 0 and lowered[position - 1].isalpha():
        position = lowered.rfind(letters[0], 0, position)
    if position < 0 or len(lowered[position:].split()) > min(len(letters) + 5, 2 * len(letters)):
        return 0
    return min(len(lowered) - position, len(before))
