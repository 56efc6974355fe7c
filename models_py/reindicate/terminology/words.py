"""Text as a stream of folded words, which remembers where each word came from."""

import sys
import unicodedata
from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

Positions = NDArray[np.int64]

# What a character that is no letter or digit folds to. Letters and digits sort above these.
UNSEEN, BOUNDARY, IGNORED, PUNCTUATION, APOSTROPHE, SPELLED_OUT, SPACE = 0, 1, 2, 3, 4, 5, 32
BETWEEN_TEXTS = " \x00 "


class Words:
    """Many texts, folded at once, so that terms match by plain string search.

    Case, accents, possessives and the British "ae" and "oe" are folded away, Greek letters are
    spelled out, and whatever lies between two words becomes one space. Positions are counted in
    code points of `joined`, the texts set end to end.
    """

    def __init__(self, texts: Sequence[str]) -> None:
        self.joined = BETWEEN_TEXTS.join(["", *texts, ""])
        self.codes = _code_points(self.joined)
        widths = np.fromiter(map(len, texts), np.int64, len(texts)) + len(BETWEEN_TEXTS)
        self.text_starts: Positions = np.cumsum(widths) - widths + len(BETWEEN_TEXTS)

        folded = _fold(self.codes)
        _drop_possessives(folded)
        _drop_british_vowels(folded)
        self._punctuation = np.flatnonzero(folded == PUNCTUATION)
        ignored = np.flatnonzero(folded == IGNORED)
        spelled_out = np.flatnonzero(folded == SPELLED_OUT)
        boundaries = np.append(self.text_starts, len(folded)) - 2

        in_word = folded > SPACE
        in_word[spelled_out] = in_word[boundaries] = True
        _extend_words_over(ignored, in_word)
        edges = np.flatnonzero(in_word[1:] != in_word[:-1]) + 1
        self.starts: Positions = edges[::2].copy()
        self.ends: Positions = edges[1::2].copy()

        folded[boundaries] = BOUNDARY
        kept = in_word
        kept[ignored] = False
        kept[0] = kept[self.ends] = True
        folded[0] = folded[self.ends] = SPACE
        stream = _spell_out(folded[kept], self.codes[spelled_out])
        self.folded = stream.tobytes().decode("utf-32-le")
        self._spaces = np.flatnonzero(stream == SPACE)

    def folded_texts(self) -> list[str]:
        """Each text as its folded words."""
        return [text.strip() for text in self.folded.split(chr(BOUNDARY))[1:-1]]

    def word_after(self, spaces: Positions) -> Positions:
        """The number of the word that follows each of these spaces of `folded`."""
        return np.searchsorted(self._spaces, spaces)

    def text_at(self, positions: Positions) -> Positions:
        return np.searchsorted(self.text_starts, positions, side="right") - 1

    def count_punctuation(self, starts: Positions, ends: Positions) -> Positions:
        return np.searchsorted(self._punctuation, ends) - np.searchsorted(self._punctuation, starts)

    def count_capitals(self, starts: Positions, ends: Positions, width: int = 8) -> Positions:
        """Capital letters among the first characters of each span."""
        positions = starts[:, None] + np.arange(width)
        codes = self.codes.take(positions, mode="clip")
        return ((codes >= ord("A")) & (codes <= ord("Z")) & (positions < ends[:, None])).sum(axis=1)


def _code_points(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le"), np.uint32)


@cache
def _spelling(character: str) -> str:
    plain = unicodedata.normalize("NFKD", character).casefold()
    letters = [letter for letter in plain if letter.isalnum()]
    return "".join(
        unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")
        if "\N{GREEK SMALL LETTER ALPHA}" <= letter <= "\N{GREEK SMALL LETTER OMEGA}"
        else letter
        for letter in letters
    )


def _fold_character(character: str) -> int:
    category = unicodedata.category(character)
    if character in "'\N{RIGHT SINGLE QUOTATION MARK}\N{MODIFIER LETTER APOSTROPHE}":
        return APOSTROPHE
    if character.isspace() or category == "Pd" or character in "\N{MINUS SIGN}\N{ZERO WIDTH SPACE}":
        return SPACE
    if category in ("Mn", "Mc", "Me", "Cf"):
        return IGNORED
    spelling = _spelling(character) if character.isalnum() else ""
    if not spelling:
        return PUNCTUATION
    return ord(spelling) if len(spelling) == 1 else SPELLED_OUT


# Filled as characters are met: folding all of Unicode would take a second.
_FOLDED = np.full(sys.maxunicode + 1, UNSEEN, np.uint32)


def _fold(codes: NDArray[np.uint32]) -> NDArray[np.uint32]:
    folded = _FOLDED.take(codes)
    if folded.min() == UNSEEN:
        for code in np.unique(codes[folded == UNSEEN]).tolist():
            _FOLDED[code] = _fold_character(chr(code))
        folded = _FOLDED.take(codes)
    return folded


def _drop_possessives(folded: NDArray[np.uint32]) -> None:
    after = np.flatnonzero(folded == APOSTROPHE) + 1
    folded[after[(folded[after] == ord("s")) & (folded[after + 1] <= SPACE)]] = SPACE


def _drop_british_vowels(folded: NDArray[np.uint32]) -> None:
    """Anaemia and oedema lose a vowel; "toe" and "does" keep theirs."""
    e = np.flatnonzero(folded == ord("e"))
    before = folded[e - 1]
    e = e[(before == ord("a")) | (before == ord("o"))]
    goes_on = (folded[e + 1] > SPACE) & ((folded[e + 1] != ord("s")) | (folded[e + 2] > SPACE))
    folded[e[goes_on] - 1] = IGNORED


def _extend_words_over(ignored: Positions, in_word: NDArray[np.bool_]) -> None:
    """A run of ignored characters belongs to a word that it touches."""
    if len(ignored):
        begins_run = np.diff(ignored, prepend=-2) > 1
        firsts, lasts = ignored[begins_run], ignored[np.roll(begins_run, -1)]
        in_word[ignored] = (in_word[firsts - 1] | in_word[lasts + 1])[np.cumsum(begins_run) - 1]


def _spell_out(stream: NDArray[np.uint32], codes: NDArray[np.uint32]) -> NDArray[np.uint32]:
    if not len(codes):
        return stream
    spellings = [_spelling(chr(code)) for code in codes.tolist()]
    positions = np.flatnonzero(stream == SPELLED_OUT)
    stream[positions] = [ord(spelling[0]) for spelling in spellings]
    rests = [spelling[1:] for spelling in spellings]
    repeated = np.repeat(positions + 1, [len(rest) for rest in rests])
    return np.insert(stream, repeated, _code_points("".join(rests)))
