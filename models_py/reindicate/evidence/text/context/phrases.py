"""Finding the trigger phrases among the words."""

import functools
import itertools
import re
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import polars as pl

from reindicate.evidence.text.context.tokens import Flags, Indices, Tokens
from reindicate.evidence.text.context.triggers import PHRASES, Role


@dataclass(frozen=True)
class Spans:
    """Runs of words, from `first` up to but excluding `stop`."""

    first: Indices
    stop: Indices

    def lie_within(self, others: "Spans") -> Flags:
        order = np.argsort(others.first, kind="stable")
        reach = np.concatenate([[-1], np.maximum.accumulate(others.stop[order])])
        return reach[np.searchsorted(others.first[order], self.first, side="right")] >= self.stop


@dataclass(frozen=True)
class Phrases(Spans):
    roles: Indices

    def have(self, role: Role) -> Flags:
        return (self.roles & role.value) != 0

    def where(self, keep: Flags | Indices) -> "Phrases":
        rows = np.flatnonzero(keep) if keep.dtype == np.bool_ else keep
        return Phrases(self.first[rows], self.stop[rows], self.roles[rows])

    def of(self, role: Role) -> "Phrases":
        return self.where(self.have(role))

    def outside_longer(self, role: Role) -> "Phrases":
        """Without the phrases that lie inside a longer one of that role."""
        covered = np.maximum.accumulate(np.where(self.have(role), self.stop, -1))
        return self.where(self.stop > np.concatenate([[-1], covered])[:-1])


def find_phrases(tokens: Tokens) -> Phrases:
    """Every occurrence, in order of position and then the longer first."""
    patterns, roles, lengths = _patterns()
    stream = pl.Series([tokens.stream])
    offsets = stream.str.find_many(patterns, overlapping=True).item().to_numpy()
    found = stream.str.extract_many(patterns, overlapping=True).item()
    pattern = found.cast(pl.Enum(patterns)).to_physical().to_numpy()
    first = np.searchsorted(tokens.stream_starts, offsets.astype(np.int64))
    order = np.argsort(first * (lengths.max() + 1) - lengths[pattern], kind="stable")
    return Phrases(first, first + lengths[pattern], roles[pattern]).where(order)


@functools.cache
def _patterns() -> tuple[list[str], Indices, Indices]:
    roles: dict[str, int] = defaultdict(int)
    for role, templates in PHRASES.items():
        for template in re.split(r"[;\n]", templates):
            choices = [part.split("|") for part in re.split(r"[{}]", template)]
            for parts in itertools.product(*choices):
                if words := re.findall(r"[a-z0-9]+", " ".join(parts)):
                    roles[f" {' '.join(words)} "] |= role.value
    lengths = [len(pattern.split()) for pattern in roles]
    return list(roles), np.array(list(roles.values())), np.array(lengths)
