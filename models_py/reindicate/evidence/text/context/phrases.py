"""Finding the trigger phrases among the words."""

import functools
import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
import polars as pl
from numpy.typing import NDArray

from reindicate.evidence.text.context.roles import Role
from reindicate.evidence.text.context.tokens import Flags, Indices, Tokens
from reindicate.evidence.text.context.triggers import PHRASES


@dataclass(frozen=True)
class Spans:
    """Runs of words, from `first` up to but excluding `stop`."""

    first: Indices
    stop: Indices

    def covered(self, n_words: int) -> Flags:
        """For each word, whether it lies in a span."""
        is_covered = np.zeros(n_words, np.bool_)
        words, stop = self.first, self.stop
        while (goes_on := words < stop).any():
            is_covered[words[goes_on]] = True
            words, stop = words[goes_on] + 1, stop[goes_on]
        return is_covered


@dataclass(frozen=True)
class Phrases(Spans):
    roles: Indices
    _by_role: dict[Role, "Phrases"] = field(default_factory=dict, repr=False)

    def have(self, role: Role) -> Flags:
        return (self.roles & role.value) != 0

    def where(self, keep: Flags | Indices) -> "Phrases":
        rows = np.flatnonzero(keep) if keep.dtype == np.bool_ else keep
        return Phrases(self.first[rows], self.stop[rows], self.roles[rows])

    def of(self, role: Role) -> "Phrases":
        if role not in self._by_role:
            self._by_role[role] = self.where(self.have(role))
        return self._by_role[role]

    def outside_longer(self, role: Role) -> "Phrases":
        """Without the phrases that lie inside a longer one of that role."""
        covered = np.maximum.accumulate(np.where(self.have(role), self.stop, -1))
        return self.where(self.stop > np.concatenate([[-1], covered])[:-1])


@dataclass(frozen=True)
class _Trie:
    """The phrases, word by word. Node 0 is the root, and word 0 is any word of no phrase."""

    words: pl.Enum
    next_node: NDArray[np.uint16]
    """By node and word; 0 where no phrase goes on."""
    roles: Indices
    """By node; 0 where no phrase ends."""


def find_phrases(tokens: Tokens) -> Phrases:
    """Every occurrence, in order of position and then the longer first."""
    trie = _trie()
    words = tokens.words.cast(trie.words, strict=False).to_physical().fill_null(0).to_numpy()
    words = np.append(words, 0)
    first = stop = np.flatnonzero(words)
    node = np.zeros(len(first), np.uint16)
    found = [np.empty((3, 0), np.int64)]
    while len(first):
        node = trie.next_node[node, words[stop]]
        alive = np.flatnonzero(node)
        first, stop, node = first[alive], stop[alive] + 1, node[alive]
        found.append(np.stack([first, stop, trie.roles[node]]))
    first, stop, roles = np.concatenate(found[::-1], axis=1)
    order = np.argsort(first, kind="stable")
    return Phrases(first, stop, roles).where(order[roles[order] != 0])


@functools.cache
def _trie() -> _Trie:
    numbers = {"": 0}
    nodes: dict[tuple[int, int], int] = {}
    roles = [0]
    for role, phrase in _listed_phrases():
        node = 0
        for word in phrase:
            node = nodes.setdefault((node, numbers.setdefault(word, len(numbers))), len(roles))
            if node == len(roles):
                roles.append(0)
        roles[node] |= role.value
    next_node = np.zeros((len(roles), len(numbers)), np.uint16)
    next_node[*zip(*nodes, strict=True)] = list(nodes.values())
    return _Trie(pl.Enum(list(numbers)), next_node, np.array(roles))


def _listed_phrases() -> Iterator[tuple[Role, list[str]]]:
    for role, templates in PHRASES.items():
        for template in re.split(r"[;\n]", templates):
            choices = [part.split("|") for part in re.split(r"[{}]", template)]
            for parts in itertools.product(*choices):
                if words := re.findall(r"[a-z0-9]+", " ".join(parts)):
                    yield role, words
