"""Many documents as one array of words, each knowing the punctuation that precedes it."""

import string
from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntFlag

import numpy as np
import polars as pl
from numpy.typing import NDArray

Indices = NDArray[np.int64]
Flags = NDArray[np.bool_]

_DOCUMENT_MARK = "\x00"
_SPACE = ord(" ")
# What an empty box or a "(-)" becomes, and a ticked box or a "(+)".
MINUS, PLUS = 1, ord("+")


class Gap(IntFlag):
    """What stands between a word and the one before it."""

    STOP = 1
    LINE = 2
    PARAGRAPH = 4
    DOCUMENT = 8
    COLON = 16
    COMMA = 32
    DASH = 64
    SEMICOLON = 128
    BULLET = 256
    OPEN = 512
    CLOSE = 1024
    QUESTION = 2048
    TAB = 4096


_GAP_OF_MARK = {
    ".!": Gap.STOP,
    "?": Gap.STOP | Gap.QUESTION,
    "\t": Gap.TAB,
    "\n": Gap.LINE,
    _DOCUMENT_MARK: Gap.DOCUMENT | Gap.PARAGRAPH | Gap.LINE | Gap.STOP,
    ":=": Gap.COLON,
    ",": Gap.COMMA,
    "-": Gap.DASH,
    ";": Gap.SEMICOLON,
    "|": Gap.BULLET,
    "([": Gap.OPEN,
    ")]": Gap.CLOSE,
}
_GAPS = np.zeros(256, np.uint16)
for _marks, _gap in _GAP_OF_MARK.items():
    _GAPS[list(_marks.encode())] = _gap
_IS_MARK = bytes(map(bool, _GAPS))
_FOLDED = bytes(
    ord(chr(byte).lower()) if chr(byte) in string.ascii_letters + string.digits else _SPACE
    for byte in range(256)
)
_BREAKS = Gap.STOP | Gap.LINE | Gap.COMMA | Gap.SEMICOLON
_DASHES = "-\u2010\u2011\u2012\u2013\u2014\u2015\u2212"


def _boxed(insides: Iterable[str]) -> list[str]:
    return [box.format(inside) for box in ("[{}]", "({})") for inside in insides]


# The ways to type each mark. Where two start at one place, the earlier is taken, so that
# "(-)-nicotine" stays a name.
_SPELLINGS = {
    " ": ["(-)-", "(+)-"],
    "\n": ["\r\r\n", "\r\n", "<br>", "<br/>", "<br />", *"\r\v\f\x85\u2028\u2029"],
    chr(MINUS): [*_boxed([*_DASHES, "", " ", "  ", "_", "__", " - "]), *"☐□◻▢❏Ø∅⊖"],
    chr(PLUS): [*_boxed([*"+xX*✓✔√", " x ", " X ", " + "]), *"☑☒✓✔✅⊕"],
    "|": [*"•●▪■◦‣·", _DOCUMENT_MARK],
    "-": list(_DASHES[1:]),
    ".-": ["..."],
    "\t": ["   "],
}


@dataclass(frozen=True)
class Tokens:
    words: pl.Series
    """In lower case."""
    starts: Indices
    """Character offsets into the joined documents."""
    ends: Indices
    document_starts: Indices
    gaps: NDArray[np.uint16]
    """One longer than the words: the last entry is what follows the last word."""
    breaks: Indices
    """The character offsets of the marks that end a clause."""
    characters: NDArray[np.uint8]

    @classmethod
    def of(cls, texts: pl.Series) -> "Tokens":
        joined = _DOCUMENT_MARK.join(["", *_as_ascii(texts), ""]).encode()
        characters = np.frombuffer(joined, np.uint8)
        folded = np.frombuffer(joined.translate(_FOLDED), np.uint8)
        in_word = folded != _SPACE
        edges = np.flatnonzero(in_word[1:] != in_word[:-1]) + 1
        starts, ends = edges[::2].copy(), edges[1::2].copy()
        in_word[ends[:-1]] = True
        lengths = texts.str.len_chars().to_numpy().astype(np.int64) + 1
        gaps, breaks = _gaps(joined, starts)
        return cls(
            words=pl.Series([folded[in_word].tobytes().decode()]).str.split(" ").item(),
            starts=starts,
            ends=ends,
            document_starts=np.cumsum(lengths) - lengths + 1,
            gaps=gaps,
            breaks=breaks,
            characters=characters,
        )

    def __len__(self) -> int:
        return len(self.starts)

    def after(self, gap: Gap) -> Flags:
        return (self.gaps & gap.value) != 0

    def is_joined(self, words: Indices) -> Flags:
        """Whether a hyphen alone ties each word to the one before, as in "gram-negative"."""
        inner = np.minimum(words, len(self) - 1)
        touches = self.starts[inner] - self.ends[inner - 1] == 1
        return touches & (self.gaps[words] == Gap.DASH.value)

    def starts_in_lower_case(self, words: Indices) -> Flags:
        return self._initials(words) >= ord("a")

    def is_number(self, words: Indices) -> Flags:
        return self._initials(words) <= ord("9")

    def ends_in_letter(self, words: Indices) -> Flags:
        return self.characters[self.ends.take(words, mode="clip") - 1] > ord("9")

    def ends_in_capital(self, words: Indices) -> Flags:
        last = self.characters[self.ends[words] - 1]
        return (last >= ord("A")) & (last <= ord("Z"))

    def _initials(self, words: Indices) -> NDArray[np.uint8]:
        return self.characters[self.starts.take(words, mode="clip")]


def _as_ascii(texts: pl.Series) -> list[str]:
    """One ASCII character for each character, so that offsets hold."""
    marks = {
        typed: mark.ljust(len(typed))
        for mark, spellings in _SPELLINGS.items()
        for typed in spellings
    }
    return (
        texts.str.replace_many(marks, leftmost=True)
        .str.replace_all(r"[\p{L}&&[^\x00-\x7f]]", "x")
        .str.replace_all(r"[^\x00-\x7f]", " ")
        .to_list()
    )


def _gaps(joined: bytes, starts: Indices) -> tuple[NDArray[np.uint16], Indices]:
    characters = np.frombuffer(joined, np.uint8)
    marks = np.flatnonzero(np.frombuffer(joined.translate(_IS_MARK), np.bool_))
    kinds = _GAPS[characters[marks]]
    next_word = np.searchsorted(starts, marks)

    # A point inside "2.5" or "b.i.d" ends nothing, nor the marks in "10:30" and "5,000".
    following = characters[np.minimum(marks + 1, len(characters) - 1)]
    before_digit = (following >= ord("0")) & (following <= ord("9"))
    kinds[(kinds == Gap.STOP) & (before_digit | (following >= ord("a")))] = 0
    after_digit = (characters[marks - 1] >= ord("0")) & (characters[marks - 1] <= ord("9"))
    kinds[((kinds == Gap.COLON) | (kinds == Gap.COMMA)) & before_digit & after_digit] = 0

    lines = np.flatnonzero(kinds == Gap.LINE)
    kinds[lines[1:][np.diff(next_word[lines]) == 0]] |= Gap.PARAGRAPH.value

    gaps = np.zeros(len(starts) + 1, np.uint16)
    np.bitwise_or.at(gaps, next_word, kinds)
    return gaps, marks[(kinds & _BREAKS.value) != 0]
