"""Many documents as one array of words, each knowing the punctuation that precedes it."""

import string
from dataclasses import dataclass
from enum import IntFlag

import numpy as np
import polars as pl
from numpy.typing import NDArray

Indices = NDArray[np.int64]
Flags = NDArray[np.bool_]

_DOCUMENT_MARK = "\x00"
_SPACE = ord(" ")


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


_GAP_OF_MARK = {
    ".!?": Gap.STOP,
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


@dataclass(frozen=True)
class Tokens:
    stream: str
    """The words in lower case, with one space before and after each."""
    stream_starts: Indices
    starts: Indices
    """Character offsets into the joined documents."""
    ends: Indices
    document_starts: Indices
    gaps: NDArray[np.uint16]
    """One longer than the words: the last entry is what follows the last word."""
    characters: NDArray[np.uint8]

    @classmethod
    def of(cls, texts: pl.Series) -> "Tokens":
        joined = _DOCUMENT_MARK.join(["", *_as_ascii(texts), ""]).encode()
        characters = np.frombuffer(joined, np.uint8)
        folded = np.frombuffer(joined.translate(_FOLDED), np.uint8)
        in_word = folded != _SPACE
        edges = np.flatnonzero(in_word[1:] != in_word[:-1]) + 1
        starts, ends = edges[::2].copy(), edges[1::2].copy()
        in_word[0] = in_word[ends] = True
        widths = ends - starts + 1
        lengths = texts.str.len_chars().to_numpy().astype(np.int64) + 1
        return cls(
            stream=folded[in_word].tobytes().decode(),
            stream_starts=np.concatenate([[0], np.cumsum(widths)]),
            starts=starts,
            ends=ends,
            document_starts=np.cumsum(lengths) - lengths + 1,
            gaps=_gaps(joined, starts),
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
        return self.characters[self.starts[words]] >= ord("a")

    def ends_in_capital(self, words: Indices) -> Flags:
        last = self.characters[self.ends[words] - 1]
        return (last >= ord("A")) & (last <= ord("Z"))


def _as_ascii(texts: pl.Series) -> list[str]:
    """One ASCII character for each character, so that offsets hold."""
    return (
        texts.str.replace_all(r"[•●▪■◦‣·\x00]", "|")
        .str.replace_all(r"[\u2010-\u2015\u2212]", "-")
        .str.replace_all(r"[\p{L}&&[^\x00-\x7f]]", "x")
        .str.replace_all(r"[^\x00-\x7f]", " ")
        .to_list()
    )


def _gaps(joined: bytes, starts: Indices) -> NDArray[np.uint16]:
    characters = np.frombuffer(joined, np.uint8)
    marks = np.flatnonzero(np.frombuffer(joined.translate(_IS_MARK), np.bool_))
    kinds = _GAPS[characters[marks]]
    next_word = np.searchsorted(starts, marks)

    # A point inside "2.5" or "b.i.d" ends nothing, and neither does the colon of "10:30".
    following = characters[np.minimum(marks + 1, len(characters) - 1)]
    before_digit = (following >= ord("0")) & (following <= ord("9"))
    kinds[(kinds == Gap.STOP) & (before_digit | (following >= ord("a")))] = 0
    kinds[(kinds == Gap.COLON) & before_digit] = 0

    lines = np.flatnonzero(kinds == Gap.LINE)
    kinds[lines[1:][np.diff(next_word[lines]) == 0]] |= Gap.PARAGRAPH.value

    gaps = np.zeros(len(starts) + 1, np.uint16)
    np.bitwise_or.at(gaps, next_word, kinds)
    return gaps
