"""Abbreviations that a text defines, as in "myocardial infarction (MI)" or "MI (myocardial
infarction)".

The long form is found by the method of Schwartz and Hearst (2003).
"""

import re
from collections.abc import Iterator

import numpy as np
import polars as pl

from reindicate.evidence.text.search import StringSearch
from reindicate.terminology.words import Words

DEFINITION = re.compile(r"\((?=[\w-]{0,5}[A-Z])(\w[\w-]{0,8}\w(?: [A-Z0-9]{1,3})?)[);,]")
LONGEST_LONG_FORM = 100
BRACKETED_WORDS = re.compile(r"\((?<=[A-Z\ds] \()([^\W\d][^();,=<>\0]{5,100})[);,]")
LAST_SHORT_FORM = re.compile(r"(?<![\w-])(?=[\w-]*[A-Z][\w-]*[A-Z\d])\w[\w-]{0,8}\w(?= $)")


def find_definitions(words: Words) -> pl.DataFrame:
    """Each text's first definition of a short form, with where its long form ends."""
    found = sorted([*_short_form_last(words.joined), *_short_form_first(words.joined)])
    brackets, short_forms, is_certain = zip(*found, strict=True) if found else ((), (), ())
    ends = np.array(brackets, np.int64)
    return pl.DataFrame(
        {
            "text": words.text_at(ends),
            "short_form": pl.Series(map(_singular, short_forms), dtype=pl.String),
            "is_certain": pl.Series(is_certain, dtype=pl.Boolean),
            "end": words.ends[np.searchsorted(words.ends, ends, side="right") - 1],
        }
    ).unique(["text", "short_form"], keep="first", maintain_order=True)


def find_uses(words: Words, definitions: pl.DataFrame) -> pl.DataFrame:
    """Where the defining text uses each short form as a whole word, with its `sense`."""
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
    return uses.join(definitions.select("text", "short_form", "sense"), on=["text", "short_form"])


def _short_form_last(text: str) -> Iterator[tuple[int, str, bool]]:
    for match in DEFINITION.finditer(text):
        bracket = match.start()
        before = text[max(0, bracket - LONGEST_LONG_FORM) : bracket].rpartition("\0")[2]
        if _long_form_length(before, match[1]):
            yield bracket, match[1], True


def _short_form_first(text: str) -> Iterator[tuple[int, str, bool]]:
    """The brackets may hold a remark, as in "CAD (cath done)", so only initials are certain."""
    for match in BRACKETED_WORDS.finditer(text):
        short_form = LAST_SHORT_FORM.search(text, max(0, match.start() - 11), match.start())
        if short_form and _spells(short_form[0], match[1]):
            initials = "".join(word[0] for word in match[1].replace("-", " ").split())
            yield match.end(1), short_form[0], initials.upper() == _singular(short_form[0])


def _spells(short_form: str, long_form: str) -> bool:
    letters = iter(long_form.lower())
    wanted = [letter for letter in _singular(short_form).lower() if letter.isalpha()]
    return (
        long_form[0].lower() == wanted[0]
        and len(long_form.split()) <= 2 * len(wanted)
        and all(letter in letters for letter in wanted)
    )


def _singular(short_form: str) -> str:
    is_plural = short_form[-1] == "s" and short_form[-2].isupper() and len(short_form) > 2
    return short_form[:-1] if is_plural else short_form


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
