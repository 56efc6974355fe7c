"""Chemical names that are only a piece of a longer one, which the lexicon may lack."""

import re

import numpy as np
from numpy.typing import NDArray

from reindicate.terminology.words import Positions, Words

# "(4-fluorophenyl)thiazole", "nitro-L-arginine", "methyl dopa".
_SUBSTITUENT = re.compile(
    r"(?:(?:yl|oxy|o)[)\]]+-?|(?:meth|eth|prop|but|phen|benz|acet|glycer)yl[- ]|"
    r"(?:(?:hydr|eth|de)oxy|nitro|amino|chloro|fluoro|bromo|thio|poly)-(?:[DL]-)?)$",
    re.IGNORECASE,
)
# "Adenosine-5'-triphosphate", "arginine methyl ester".
_LOCANT = re.compile(r"-\d{1,2}['\u2032]?- ?[a-z]*(?:ate|ide|one|ol|ic|yl)\b| m?ethyl ester")
# "Losartan potassium" is not about potassium, nor "sodium nitroprusside" about sodium.
_ION = re.compile(
    "sodium|potassium|calcium|magnesium|hydrogen|chloride|bromide|iodide|citrate|phosphate|"
    "carbonate|gluconate|tartrate|succinate|fumarate",
    re.IGNORECASE,
)
_INERT_CATION = re.compile(r"(?:sodium|hydrogen) \w{3,}[ai](?:te|de)\b", re.IGNORECASE)
_LONGEST_SUBSTITUENT = 12


def is_fragment(words: Words, starts: Positions, ends: Positions) -> NDArray[np.bool_]:
    """For chemical mentions, in order. Each pattern is tried only where the letters allow it."""
    text = words.joined

    def has(positions: Positions, letters: bytes) -> NDArray[np.bool_]:
        return np.isin(words.codes.take(positions, mode="clip"), [*letters])

    fragment = np.zeros(len(starts), np.bool_)
    for row in np.flatnonzero(
        has(starts - 1, b"-)]") | has(starts - 2, b"l") & has(starts - 3, b"y")
    ):
        earliest = max(starts[row] - _LONGEST_SUBSTITUENT, 0)
        fragment[row] |= bool(_SUBSTITUENT.search(text, earliest, starts[row]))
    for row in np.flatnonzero(has(ends + 1, b"0123456789") | has(ends + 4, b"hy")):
        fragment[row] |= bool(_LOCANT.match(text, ends[row]))
    for row in np.flatnonzero(has(starts, b"SsHh") & has(ends - 1, b"mn")):
        cation = _INERT_CATION.match(text, starts[row])
        fragment[row] |= bool(cation and cation.end() > ends[row])
    for row in np.flatnonzero((starts[1:] == ends[:-1] + 1) & has(ends[:-1], b" ")):
        is_ion = [_ION.fullmatch(text, starts[each], ends[each]) for each in (row, row + 1)]
        fragment[row + 1] |= bool(is_ion[1] and not is_ion[0])
    return fragment
