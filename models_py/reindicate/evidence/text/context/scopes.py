"""How far a trigger reaches, on arrays of word positions."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from reindicate.evidence.text.context.phrases import Phrases, Spans
from reindicate.evidence.text.context.roles import Role
from reindicate.evidence.text.context.tokens import Flags, Gap, Indices, Tokens

# In words. Forward scopes cover long lists of symptoms; the limit is for unpunctuated dictation.
FORWARD_REACH = 50
BACKWARD_REACH = 6
_MAX_FILLERS = 4
_FAR = 2**40


@dataclass
class Scopes:
    """A terminator at position p stops a scope from passing between words p - 1 and p."""

    tokens: Tokens
    mentions: Spans
    is_drug: Flags
    sections: Indices
    """The roles of the heading above each mention."""
    starts_sentence: Flags
    sentence: NDArray[np.int32]
    """The number of each word's sentence."""
    phrases: Phrases
    triggers: Phrases
    """The phrases that lie inside neither a longer trigger nor a mention."""

    @cached_property
    def sentences(self) -> Indices:
        return np.flatnonzero(self.starts_sentence)

    @cached_property
    def commas(self) -> Indices:
        return np.flatnonzero(self.tokens.after(Gap.COMMA))

    @cached_property
    def starts_clause(self) -> Flags:
        return self.starts_sentence | self.tokens.after(Gap.COMMA)

    @cached_property
    def mention_stops(self) -> Indices:
        """For each position, where the mention that starts there stops, or 0."""
        stops = np.zeros(len(self.starts_sentence), np.int64)
        stops[self.mentions.first] = self.mentions.stop
        return stops

    def under(self, heading: Role) -> Flags:
        return (self.sections & heading.value) != 0

    def terminators(self, role: Role, *more: Indices) -> Indices:
        return merged(self.sentences, self.triggers.of(role | Role.CONTRAST).first, *more)

    def follow(self, stops: Indices, terminators: Indices, reach: int = FORWARD_REACH) -> Flags:
        """Mentions that come after a trigger, given by its stop, with no terminator between."""
        stop = latest(np.sort(stops), self.mentions.first)
        within_reach = self.mentions.first - stop <= reach
        return within_reach & (latest(terminators, self.mentions.first) < stop)

    def precede(self, firsts: Indices, terminators: Indices, reach: int = BACKWARD_REACH) -> Flags:
        """Mentions that come before a trigger, given by its start, with no terminator between."""
        first = earliest(np.sort(firsts), self.mentions.stop)
        within_reach = first - self.mentions.stop <= reach
        return within_reach & (earliest(terminators, self.mentions.stop) > first)

    def past(self, role: Role, positions: Indices) -> Indices:
        """Move each position past the longest phrase of that role that goes on its clause there."""
        phrases = self.phrases.of(role)
        is_there = is_among(positions, phrases.first) & ~self.starts_clause[positions]
        moved = positions.copy()
        moved[is_there] = phrases.stop[np.searchsorted(phrases.first, positions[is_there])]
        return moved

    def comes(self, role: Role, positions: Indices) -> Flags:
        return self.past(role, positions) > positions

    def past_fillers(self, positions: Indices, fillers: Role = Role.FILLER) -> Indices:
        for _ in range(_MAX_FILLERS):
            positions = self._towards_mention(fillers, positions)
        return positions

    def past_verb(self, verb: Role, positions: Indices) -> tuple[Flags, Indices]:
        """Whether such a verb comes next, fillers aside, and where its object starts."""
        after_verb = step = positions
        for _ in range(_MAX_FILLERS):
            moved = self._towards_mention(verb, step)
            after_verb = np.where(moved > step, moved, after_verb)
            step = self._towards_mention(Role.FILLER, step)
        return after_verb > positions, self.past_fillers(after_verb)

    def _towards_mention(self, role: Role, positions: Indices) -> Indices:
        """As `past`, but the "acute" of the mention "acute pain" is no filler."""
        return np.where(self.mention_stops[positions] > 0, positions, self.past(role, positions))


def merged(*positions: Indices) -> Indices:
    return np.sort(np.concatenate(positions), kind="stable")


def latest(positions: Indices, limits: Indices) -> Indices:
    """For each limit, the last of the sorted positions at or before it."""
    return np.append(-_FAR, positions)[np.searchsorted(positions, limits, side="right")]


def earliest(positions: Indices, limits: Indices) -> Indices:
    """For each limit, the first of the sorted positions at or after it."""
    return np.append(positions, _FAR)[np.searchsorted(positions, limits)]


def is_among(positions: NDArray[np.integer], others: NDArray[np.integer]) -> Flags:
    """As `np.isin`, which is several times slower. `others` may not be far outside the text."""
    is_other = np.zeros(others.max(initial=0) + 3, np.bool_)
    is_other[others[others >= 0] + 1] = True
    return is_other.take(positions + 1, mode="clip")
