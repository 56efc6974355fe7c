"""Aho-Corasick search that answers in arrays."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from reindicate.errors import require_extra
from reindicate.terminology.words import Positions


class StringSearch:
    def __init__(self, patterns: Sequence[str]) -> None:
        require_extra("text", "ahocorasick_rs")
        from ahocorasick_rs import AhoCorasick

        self._automaton = AhoCorasick(patterns, store_patterns=False)
        self._patterns = patterns

    def __reduce__(self) -> tuple[type["StringSearch"], tuple[Sequence[str]]]:
        """The automaton cannot be pickled, so a worker builds its own."""
        return StringSearch, (self._patterns,)

    def find_all(self, text: str) -> tuple[Positions, Positions, Positions]:
        """The pattern number, start and end of every occurrence, overlapping ones included."""
        found = self._automaton.find_matches_as_indexes(text, overlapping=True)
        flat = np.fromiter(chain.from_iterable(found), np.int64, 3 * len(found))
        patterns, starts, ends = flat.reshape(-1, 3).T.copy()
        return patterns, starts, ends
