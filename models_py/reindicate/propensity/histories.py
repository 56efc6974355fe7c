"""Each person's diagnoses and prescriptions, kept once, as ragged integer arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from reindicate.estimators.arrays import Array


def spans(offsets: Array, chosen: Array) -> tuple[Array, Array]:
    """The positions in the chosen spans of a ragged array, end to end, and each span's length."""
    starts = offsets[chosen]
    lengths = offsets[chosen + 1] - starts
    shifts = starts - (lengths.cumsum() - lengths)
    return np.repeat(shifts, lengths) + np.arange(lengths.sum()), lengths


def offsets_of(lengths: Array) -> Array:
    return np.append(0, np.cumsum(lengths))


def _joined_offsets(parts: list[Array]) -> Array:
    total = sum(int(part[-1]) for part in parts)
    ends = offsets_of(np.array([len(part) - 1 for part in parts])) + 1
    joined = np.zeros(ends[-1], _offset_type(total))
    for part, (start, stop) in zip(parts, pairwise(ends), strict=True):
        np.add(part[1:], joined[start - 1], out=joined[start:stop])
    return joined


def _offset_type(last: int) -> type:
    return np.int32 if last <= np.iinfo(np.int32).max else np.int64


@dataclass(frozen=True)
class Stream:
    """Histories of visits, each visit a day and a bag of covariate ids."""

    visit_offsets: Array
    day: Array
    code_offsets: Array
    codes: Array

    @classmethod
    def from_events(cls, history: Array, day: Array, code: Array, n_histories: int) -> "Stream":
        """Events come sorted by history, then day."""
        is_new = (history[1:] != history[:-1]) | (day[1:] != day[:-1])
        starts = np.flatnonzero(np.append(True, is_new)[: len(day)])
        visit_offsets = offsets_of(np.bincount(history[starts], minlength=n_histories))
        code_offsets: Array = np.append(starts, len(day)).astype(_offset_type(len(day)))
        return cls(visit_offsets, day[starts], code_offsets, code)

    @classmethod
    def concatenate(cls, streams: "Sequence[Stream]") -> "Stream":
        return cls(
            _joined_offsets([each.visit_offsets for each in streams]),
            np.concatenate([each.day for each in streams]),
            _joined_offsets([each.code_offsets for each in streams]),
            np.concatenate([each.codes for each in streams]),
        )

    @property
    def lengths(self) -> Array:
        return np.diff(self.visit_offsets)

    def with_copies(self, histories: Array, without_codes: Array) -> "Stream":
        """Append a copy of each of `histories`, less the codes in its row of `without_codes`."""
        visits, n_visits = spans(self.visit_offsets, histories)
        events, n_codes = spans(self.code_offsets, visits)
        copy = np.repeat(np.repeat(np.arange(len(histories)), n_visits), n_codes)
        day, code = np.repeat(self.day[visits], n_codes), self.codes[events]
        kept = (code[:, None] != without_codes[copy]).all(axis=1)
        copies = Stream.from_events(copy[kept], day[kept], code[kept], len(histories))
        return Stream.concatenate([self, copies])


@dataclass(frozen=True)
class Histories:
    diagnoses: Stream
    prescriptions: Stream
    history: Array
    """The history that each index date reads."""
    day: Array
    """Each index date, on the streams' clock."""
